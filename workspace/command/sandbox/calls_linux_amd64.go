package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// addOwnCalls adds the older calls that this architecture still has.
func addOwnCalls(all map[uint32]writeCall) {
	all[unix.SYS_OPEN] = writeCall{op: Modify, path: 1, opens: true, flags: 2}
	all[unix.SYS_CREAT] = writeCall{op: Modify, path: 1, opens: true}
	all[unix.SYS_CHMOD] = writeCall{op: Chmod, path: 1}
	all[unix.SYS_MKDIR] = writeCall{op: MakeFolder, path: 1}
	all[unix.SYS_MKNOD] = writeCall{op: Create, path: 1}
	all[unix.SYS_SYMLINK] = writeCall{op: Create, path: 2}
	all[unix.SYS_LINK] = writeCall{op: Link, path: 1, to: 2}
	all[unix.SYS_UNLINK] = writeCall{op: Remove, path: 1}
	all[unix.SYS_RMDIR] = writeCall{op: Remove, path: 1}
	all[unix.SYS_RENAME] = writeCall{op: Rename, path: 1, to: 2}
	all[unix.SYS_RENAMEAT] = all[unix.SYS_RENAMEAT2]
}
