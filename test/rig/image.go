package rig

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"math/rand/v2"
	"regexp"

	"agentd/internal/scripted"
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

// ImagesIn returns the data of the images in a Chat Completions request, in order.
func ImagesIn(request scripted.Request) (images [][]byte) {
	for _, match := range regexp.MustCompile(`"data:image/\w+;base64,([^"]*)"`).FindAllSubmatch(request.Body, -1) {
		data, _ := base64.StdEncoding.DecodeString(string(match[1]))
		images = append(images, data)
	}
	return images
}

// LastRequest returns the last request that the model got.
func (p *Project) LastRequest() scripted.Request {
	requests := p.Model.Requests()
	return requests[len(requests)-1]
}

// Seeing is a line of settings with which the model has vision.
const Seeing = "model.vision = true"
