//go:build !linux && !darwin

package disk

import "os"

// copyAttributes does nothing: only Linux's and macOS's extended attributes are kept.
func copyAttributes(_, _ *os.File) {}
