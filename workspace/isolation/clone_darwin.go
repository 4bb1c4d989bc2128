package isolation

import "golang.org/x/sys/unix"

// clone makes a file that shares its content with another until either changes, as APFS can.
func clone(from, to string) (isMade bool) {
	return unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil
}
