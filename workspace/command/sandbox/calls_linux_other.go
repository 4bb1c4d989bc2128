//go:build linux && !amd64 && !arm64

package sandbox

// auditArch is 0, since there is no filter for this architecture.
const auditArch = 0

func addOwnCalls(map[uint32]writeCall) {}
