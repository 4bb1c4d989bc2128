//go:build !unix

package disk

import (
	"io/fs"
	"os"
)

// copyOwner does nothing: here a new file takes its rights from its folder.
func copyOwner(*os.File, fs.FileInfo) {}
