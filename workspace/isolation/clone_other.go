//go:build !darwin

package isolation

// clone has nothing to do here. On Linux, io.Copy clones by itself where the file system can.
func clone(_, _ string) (isMade bool) { return false }
