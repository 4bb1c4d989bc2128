package picture_test

import (
	"testing"

	"agentd/internal/picture"
)

func FuzzPrepare(f *testing.F) {
	for _, format := range []string{"png", "jpeg", "gif", "bmp", "tiff"} {
		f.Add(encoded(format, filled(3, 2, red)))
	}
	f.Add(lossyWebP)
	f.Fuzz(func(t *testing.T, file []byte) {
		prepared, _ := picture.Prepare("x", file)
		for _, p := range prepared.Pictures {
			sendable(t, p)
		}
	})
}
