package rig

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
)

// PNG returns a picture of noise, of about three bytes a pixel. Each seed gives another.
func PNG(width, height int, seed byte) []byte {
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(pixels.Pix)
	for alpha := 3; alpha < len(pixels.Pix); alpha += 4 {
		pixels.Pix[alpha] = 0xff
	}
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, pixels) // a buffer takes all
	return file.Bytes()
}
