//go:build !unix

package terminal

import (
	"io"
	"os"
)

func foregroundInput() io.Reader { return os.Stdin }
