//go:build !linux

package disk

// IsOpaque is false here, where there are no overlays.
func IsOpaque(string) bool { return false }
