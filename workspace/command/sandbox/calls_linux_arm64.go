package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// addOwnCalls adds the older calls that this architecture still has.
func addOwnCalls(all map[uint32]writeCall) { all[unix.SYS_RENAMEAT] = all[unix.SYS_RENAMEAT2] }
