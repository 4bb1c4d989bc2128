package picture

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"math"
)

// A source is a decoded image that cannot be sent as it is.
type source struct {
	pixels image.Image
	turn   orientation
	lossy  bool
}

// size returns that of the image as it is shown.
func (s source) size() image.Point { return s.turn.across(s.pixels.Bounds().Size()) }

func (s source) render() ([]Picture, error) {
	var pictures []Picture
	parts := s.parts()
	mostBytes := min(maxBytes, 2*maxBytes/len(parts)) // all must fit one request
	for _, part := range parts {
		picture, err := s.renderPart(part, mostBytes)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, picture)
	}
	return pictures, nil
}

// parts cuts up a screenshot of a long page, whose text would be too small to read in one picture.
func (s source) parts() []image.Rectangle {
	const (
		mostParts = 5  // Groq takes no more in a request
		overlap   = 60 // so that each line of text is whole in some part
	)
	whole := s.pixels.Bounds()
	width, height := whole.Dx(), whole.Dy()
	if s.turn != upright || height <= 2*maxEdge || height <= 3*width {
		return []image.Rectangle{whole}
	}
	readable := max(maxEdge-overlap, 2*width)
	count := min((height+readable-1)/readable, mostParts)
	parts := make([]image.Rectangle, count)
	for i := range parts {
		parts[i] = whole
		parts[i].Min.Y = whole.Min.Y + (height-overlap)*i/count
		parts[i].Max.Y = whole.Min.Y + (height-overlap)*(i+1)/count + overlap
	}
	return parts
}

// renderPart gives up exact colours before it gives up pixels, which is what keeps text readable.
func (s source) renderPart(part image.Rectangle, mostBytes int) (Picture, error) {
	for edge := maxEdge; ; {
		size := fitted(part.Size(), edge)
		picture, err := s.encode(s.turn.apply(resample(s.pixels, part, size)), mostBytes)
		if err != nil || len(picture.Data) <= mostBytes {
			return picture, err
		}
		// Bytes go with the area. A little more is taken off, so that one more round is enough.
		shrink := 0.95 * math.Sqrt(float64(mostBytes)/float64(len(picture.Data)))
		edge = int(float64(max(size.X, size.Y)) * shrink)
	}
}

// encode returns the best form of pixels that is small enough, or else the smallest that it has tried.
func (s source) encode(pixels *image.RGBA, mostBytes int) (Picture, error) {
	const quality = 90
	picture := Picture{Width: pixels.Rect.Dx(), Height: pixels.Rect.Dy()}
	var file bytes.Buffer
	if !s.lossy {
		err := png.Encode(&file, pixels)
		// A JPEG has no transparency, and any background could be the colour of what is drawn.
		if err != nil || file.Len() <= mostBytes || !pixels.Opaque() {
			picture.MediaType = "image/png"
			picture.Data = file.Bytes()
			return picture, err
		}
		file.Reset()
	}
	err := jpeg.Encode(&file, pixels, &jpeg.Options{Quality: quality})
	picture.MediaType = "image/jpeg"
	picture.Data = file.Bytes()
	return picture, err
}

// fitted returns the size at which an image has no edge longer than some, and none too short.
// Only a sliver loses its proportions.
func fitted(size image.Point, edge int) image.Point {
	long, short := float64(max(size.X, size.Y)), float64(min(size.X, size.Y))
	scale := min(math.Ceil(minEdge/short), float64(edge)/long) // an icon grows by whole pixels, and stays sharp
	side := func(length int) int { return max(int(math.Round(float64(length)*scale)), minEdge) }
	return image.Pt(side(size.X), side(size.Y))
}
