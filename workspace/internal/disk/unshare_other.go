//go:build !unix

package disk

// Unshare is for a command whose writes are watched, which none is here.
func Unshare(_, _ string) error { return nil }
