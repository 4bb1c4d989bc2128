//go:build linux || darwin

package disk

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// accessList is the attribute in which Linux keeps a file's ACL.
const accessList = "system.posix_acl_access"

// contentAttributes vouch for a file's content, so they do not hold for another.
var contentAttributes = []string{"security.capability", "security.ima", "security.evm"}

// copyAttributes gives f the extended attributes of another file, as far as it may.
func copyAttributes(f, like *os.File) {
	to := int(f.Fd())
	from := int(like.Fd())
	list, err := readSized(func(buffer []byte) (int, error) { return unix.Flistxattr(from, buffer) })
	if err != nil {
		return
	}
	copyOne := func(name string) {
		value, err := readSized(func(buffer []byte) (int, error) { return unix.Fgetxattr(from, name, buffer) })
		if err == nil {
			_ = unix.Fsetxattr(to, name, value, 0)
		}
	}
	for name := range strings.SplitSeq(string(list), "\x00") {
		if name != "" && name != accessList && !slices.Contains(contentAttributes, name) {
			copyOne(name)
		}
	}
	// The ACL comes last, since it can take away the right to set the others. One that f has
	// inherited from its folder would let more people in.
	_ = unix.Fremovexattr(to, accessList)
	copyOne(accessList)
}

// readSized makes a system call that returns the size it needs if it gets no buffer.
func readSized(read func(buffer []byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	if size, err = read(buffer); err != nil {
		return nil, err
	}
	return buffer[:size], nil
}
