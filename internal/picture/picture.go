// Package picture owns the intake of images: it knows them by their content, refuses those that
// are broken or huge, and brings the rest within limits that every provider takes. That is done
// once, so an image that is in a session's history can go to whichever model comes next.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"strings"
	"sync"

	"agentd/internal/text"
)

// What is taken in.
const (
	MaxFile   = 32 << 20
	maxPixels = 64_000_000 // a few bytes of header can declare more than any memory holds
	maxSide   = 65535
)

// What is sent. Each figure is that of the strictest provider.
const (
	maxEdge  = 2000      // Anthropic's, for a request with many images
	minEdge  = 32        // Qwen's models fail on less than one patch
	maxBytes = 3_000_000 // Groq takes 4 MB of base64
)

// A Picture is a PNG or a JPEG that every provider takes.
type Picture struct {
	MediaType     string
	Width, Height int
	Data          []byte
}

// A Prepared is an image as a model gets it.
type Prepared struct {
	Pictures []Picture // one, or the parts of a long page from the top down
	Caption  string    // what it was, and what has been done to it
}

// ErrTooLarge is in the chain of the error for an image that is past the limits of intake.
var ErrTooLarge = errors.New("too large")

// TooLarge returns the error for a file of more than [MaxFile] bytes.
func TooLarge(name string) error {
	return fmt.Errorf("%s is %w: an image may have %d MiB at most. Scale it down or crop it", name, ErrTooLarge, MaxFile>>20)
}

// pixelsMu lets one image at a time be in memory as pixels, which can be hundreds of megabytes.
var pixelsMu sync.Mutex

// Prepare checks an image, and returns it as it is if it fits. The name is for errors.
func Prepare(name string, data []byte) (Prepared, error) {
	f, err := admit(name, data)
	if err != nil {
		return Prepared{}, err
	}
	pixelsMu.Lock()
	defer pixelsMu.Unlock()

	// Even one that fits is decoded, since a provider would refuse every request with a broken one.
	pixels, err := f.decode(bytes.NewReader(data))
	if err != nil {
		return Prepared{}, f.unreadable(name, err)
	}
	if pixels.Bounds().Empty() {
		return Prepared{}, f.unreadable(name, errors.New("it has no pixels"))
	}
	source := source{pixels: pixels, turn: orientationOf(f.exif(data)), lossy: isLossy(pixels)}
	size := source.size()
	caption := fmt.Sprintf("%s, %d×%d pixels", f.name, size.X, size.Y)

	_, forPrint := pixels.(*image.CMYK)
	if f.mediaType != "" && !forPrint && source.turn == upright && fitted(size, maxEdge) == size && len(data) <= maxBytes {
		whole := Picture{MediaType: f.mediaType, Width: size.X, Height: size.Y, Data: data}
		return Prepared{Pictures: []Picture{whole}, Caption: caption}, nil
	}
	pictures, err := source.render()
	if err != nil {
		return Prepared{}, fmt.Errorf("%s cannot be scaled: %w", name, err)
	}
	return Prepared{Pictures: pictures, Caption: text.Join(", ", caption, f.remark, treatment(size, pictures))}, nil
}

// admit returns the format of an image whose file and header are within the limits.
func admit(name string, data []byte) (format, error) {
	f, known := formatOf(data)
	switch {
	case len(data) > MaxFile:
		return f, TooLarge(name)
	case len(data) == 0:
		return f, fmt.Errorf("%s is empty, so it is no image", name)
	case !known:
		return f, fmt.Errorf("%s is not an image in a known format: PNG, JPEG, GIF, WebP, BMP or TIFF", name)
	case f.decode == nil:
		return f, fmt.Errorf("%s is an image in the %s format, which is not supported. Convert it to PNG or JPEG", name, f.name)
	}
	header, err := f.header(bytes.NewReader(data))
	if err != nil {
		return f, f.unreadable(name, err)
	}
	if max(header.Width, header.Height) > maxSide || int64(header.Width)*int64(header.Height) > maxPixels {
		return f, fmt.Errorf("%s is %w: it has %d×%d pixels, and an image may have %d megapixels, and %d pixels on a side. Scale it down or crop it",
			name, ErrTooLarge, header.Width, header.Height, maxPixels/1_000_000, maxSide)
	}
	return f, nil
}

func (f format) unreadable(name string, cause error) error {
	why := strings.TrimPrefix(cause.Error(), strings.ToLower(f.name)+": ")
	if errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, io.EOF) {
		why = "it is cut short"
	}
	return fmt.Errorf("%s is a broken %s image, or a rare kind that cannot be read (%s). Save it again as PNG or JPEG", name, f.name, why)
}

// treatment says how the pictures differ from an image of some size, since a model may want coordinates.
func treatment(size image.Point, pictures []Picture) string {
	first := pictures[0]
	switch {
	case len(pictures) > 1:
		return fmt.Sprintf("shown from the top down in %d overlapping parts, each %d pixels wide", len(pictures), first.Width)
	case first.Width != size.X || first.Height != size.Y:
		return fmt.Sprintf("shown at %d×%d", first.Width, first.Height)
	}
	return ""
}
