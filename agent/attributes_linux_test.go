package agent_test

import (
	"testing"

	"golang.org/x/sys/unix"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

// readableByOneMore is the ACL user::rw-, user:1234:r--, group::---, mask::r--, other::---.
const readableByOneMore = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x04\x00\xd2\x04\x00\x00" +
	"\x04\x00\x00\x00\xff\xff\xff\xff" + "\x10\x00\x04\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"

func setAttribute(t *testing.T, path, name, value string) {
	if err := unix.Setxattr(path, name, []byte(value), 0); err != nil {
		t.Skipf("the file system takes no %s: %v", name, err)
	}
}

func attribute(path, name string) string {
	value := make([]byte, 1024)
	size, err := unix.Getxattr(path, name, value)
	if err != nil {
		return ""
	}
	return string(value[:size])
}

func TestAnEditAndItsUndoKeepExtendedAttributes(t *testing.T) {
	for name, value := range map[string]string{"user.tag": "red", "system.posix_acl_access": readableByOneMore} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			path := h.Write("a.txt", "one\n")
			setAttribute(t, path, name, value)
			h.complete(Edit("a.txt", "one", "two"))
			rig.Equal(t, []string{h.Read("a.txt"), attribute(path, name)}, []string{"two\n", value})
			h.undo()
			rig.Equal(t, []string{h.Read("a.txt"), attribute(path, name)}, []string{"one\n", value})
			h.complete(patch("*** Update File: a.txt\n*** Move to: b.txt"))
			rig.Equal(t, attribute(h.Path("b.txt"), name), value)
		})
	}
}

func TestAnEditGivesAFileNoACLOfItsFolders(t *testing.T) {
	h := newHarness(t)
	path := h.Write("shared/a.txt", "one\n")
	setAttribute(t, h.Path("shared"), "system.posix_acl_default", readableByOneMore)
	rig.Worked(t, h.one(Edit("shared/a.txt", "one", "two")))
	rig.Equal(t, attribute(path, "system.posix_acl_access"), "")
}
