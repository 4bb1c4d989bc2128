package disk

import "golang.org/x/sys/unix"

// IsOpaque reports whether a folder in the upper layer of an overlay hides the one beneath it.
func IsOpaque(dir string) bool {
	value := make([]byte, 1)
	size, _ := unix.Lgetxattr(dir, "user.overlay.opaque", value)
	return size == 1 && value[0] == 'y'
}
