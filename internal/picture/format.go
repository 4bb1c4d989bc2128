package picture

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"
)

// A format is a way to store an image.
type format struct {
	name       string
	signatures []string // how a file starts, where ? is any byte

	// Set only for the two that every provider takes: xAI takes no others, and Gemini no GIF.
	mediaType string

	header func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error) // nil for one that is known only to be refused by name
	tags   func(file []byte) []byte             // finds its EXIF data, if it can have any
	remark string                               // for the caption
}

var formats = []format{
	{name: "PNG", signatures: []string{"\x89PNG"}, mediaType: "image/png", header: png.DecodeConfig, decode: png.Decode, tags: exifInPNG},
	{name: "JPEG", signatures: []string{"\xff\xd8\xff"}, mediaType: "image/jpeg", header: jpeg.DecodeConfig, decode: jpeg.Decode, tags: exifInJPEG},
	{name: "GIF", signatures: []string{"GIF87a", "GIF89a"}, header: gif.DecodeConfig, decode: gif.Decode, remark: "first frame"},
	{name: "animated WebP", signatures: []string{"RIFF????WEBPVP8X??????????????ANIM"}},
	{name: "WebP", signatures: []string{"RIFF????WEBPVP8"}, header: webp.DecodeConfig, decode: decodeWebP, tags: exifInWebP},
	{name: "BMP", signatures: []string{"BM????\x00\x00\x00\x00"}, header: bmp.DecodeConfig, decode: bmp.Decode},
	{name: "TIFF", signatures: []string{"II*\x00", "MM\x00*"}, header: tiff.DecodeConfig, decode: tiff.Decode, tags: exifInTIFF, remark: "first page"},
	{name: "AVIF", signatures: []string{"\x00???ftypavi"}},
	{name: "HEIC", signatures: []string{"\x00???ftyphei", "\x00???ftyphev", "\x00???ftypmif1", "\x00???ftypmsf1"}},
	{name: "JPEG XL", signatures: []string{"\xff\x0a", "\x00\x00\x00\x0cJXL "}},
	{name: "JPEG 2000", signatures: []string{"\x00\x00\x00\x0cjP  "}},
	{name: "Photoshop", signatures: []string{"8BPS\x00"}},
	{name: "ICO", signatures: []string{"\x00\x00\x01\x00?\x00???\x00"}},
}

func formatOf(data []byte) (format, bool) {
	for _, f := range formats {
		if slices.ContainsFunc(f.signatures, func(signature string) bool { return startsLike(data, signature) }) {
			return f, true
		}
	}
	return format{}, false
}

func startsLike(data []byte, signature string) bool {
	if len(data) < len(signature) {
		return false
	}
	for i := range len(signature) {
		if signature[i] != '?' && signature[i] != data[i] {
			return false
		}
	}
	return true
}

// Is reports whether data starts as an image does, be it broken or of a kind that is refused. An SVG is text.
func Is(data []byte) bool {
	_, known := formatOf(data)
	// A text may well start with "GIF89a", but has no such byte.
	return known && bytes.ContainsAny(data, "\x00\x1a")
}

// IsSVG reports whether data is a drawing in text, which a model reads as it is.
func IsSVG(data []byte) bool {
	const prologue = 4096
	return !Is(data) && bytes.Contains(data[:min(len(data), prologue)], []byte("<svg")) && utf8.Valid(data)
}

// Named reports whether a path ends as that of an image does.
func Named(path string) bool {
	extensions := []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif"}
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func (f format) exif(file []byte) []byte {
	if f.tags == nil {
		return nil
	}
	return f.tags(file)
}

// decodeWebP mends the colours of a lossy WebP. Its samples have video's range, from 16 up, and
// package image takes them to have JPEG's, from 0: white would come out grey.
func decodeWebP(r io.Reader) (image.Image, error) {
	pixels, err := webp.Decode(r)
	switch pixels := pixels.(type) {
	case *image.YCbCr:
		widenRange(pixels)
	case *image.NYCbCrA:
		widenRange(&pixels.YCbCr)
	}
	return pixels, err
}

func widenRange(pixels *image.YCbCr) {
	clamp := func(sample int) uint8 { return uint8(min(max(sample, 0), 255)) }
	for i, luma := range pixels.Y {
		pixels.Y[i] = clamp((int(luma) - 16) * 255 / 219)
	}
	for _, plane := range [][]uint8{pixels.Cb, pixels.Cr} {
		for i, chroma := range plane {
			plane[i] = clamp((int(chroma)-128)*255/224 + 128)
		}
	}
}

// isLossy reports whether pixels come from a format for photographs, so that a PNG would only keep its noise.
func isLossy(pixels image.Image) bool {
	switch pixels.(type) {
	case *image.YCbCr, *image.CMYK:
		return true
	}
	return false
}
