//go:build !unix

package main

import (
	"io"
	"os"
)

func foregroundInput() io.Reader { return os.Stdin }
