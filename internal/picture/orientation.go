package picture

import (
	"bytes"
	"encoding/binary"
	"image"
)

// An orientation says how stored pixels are to be turned. A camera leaves that to the viewer,
// and providers drop the tag, so a model would see a photograph on its side.
type orientation struct {
	swap         bool // rows are shown as columns
	flipX, flipY bool // of the stored pixels
}

var upright orientation

// orientations has them by their numbers in EXIF.
var orientations = [...]orientation{
	2: {flipX: true},
	3: {flipX: true, flipY: true},
	4: {flipY: true},
	5: {swap: true},
	6: {swap: true, flipY: true},
	7: {swap: true, flipX: true, flipY: true},
	8: {swap: true, flipX: true},
}

// across converts a size between how it is stored and how it is shown, in either direction.
func (o orientation) across(size image.Point) image.Point {
	if o.swap {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// apply returns stored pixels as they are shown.
func (o orientation) apply(stored *image.RGBA) *image.RGBA {
	if o == upright {
		return stored
	}
	size := stored.Rect.Size()
	shown := image.NewRGBA(image.Rectangle{Max: o.across(size)})
	for y := range size.Y {
		for x := range size.X {
			to := image.Pt(x, y)
			if o.flipX {
				to.X = size.X - 1 - x
			}
			if o.flipY {
				to.Y = size.Y - 1 - y
			}
			to = o.across(to)
			shown.SetRGBA(to.X, to.Y, stored.RGBAAt(x, y))
		}
	}
	return shown
}

// orientationOf reads EXIF data, which has the layout of a TIFF file. What makes no sense is upright.
func orientationOf(exif []byte) orientation {
	const orientationTag, entrySize = 0x0112, 12
	exif = bytes.TrimPrefix(exif, []byte(exifMark))
	if len(exif) < 8 {
		return upright
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := after(exif, int64(order.Uint32(exif[4:])))
	if len(directory) < 2 {
		return upright
	}
	entries := directory[2:]
	for range order.Uint16(directory) {
		if len(entries) < entrySize {
			break
		}
		if number := int(order.Uint16(entries[8:])); order.Uint16(entries) == orientationTag && number < len(orientations) {
			return orientations[number]
		}
		entries = entries[entrySize:]
	}
	return upright
}

// after returns data without its first n bytes, where n comes from a file and may be too large.
func after(data []byte, n int64) []byte { return data[min(n, int64(len(data))):] }

const exifMark = "Exif\x00\x00"

func exifInJPEG(file []byte) []byte {
	const app1, startOfScan = 0xe1, 0xda
	for rest := after(file, 2); len(rest) >= 4 && rest[0] == 0xff && rest[1] != startOfScan; {
		if rest[1] == app1 && bytes.HasPrefix(rest[4:], []byte(exifMark)) {
			return rest[4:]
		}
		rest = after(rest, 2+int64(binary.BigEndian.Uint16(rest[2:])))
	}
	return nil
}

// A chunk of a PNG is its length, its name, its data and a checksum.
func exifInPNG(file []byte) []byte {
	for rest := after(file, 8); len(rest) >= 8; {
		if string(rest[4:8]) == "eXIf" {
			return rest[8:]
		}
		rest = after(rest, 12+int64(binary.BigEndian.Uint32(rest)))
	}
	return nil
}

// A chunk of a WebP is its name, its length and its data, padded to an even length.
func exifInWebP(file []byte) []byte {
	for rest := after(file, 12); len(rest) >= 8; {
		if string(rest[:4]) == "EXIF" {
			return rest[8:]
		}
		length := int64(binary.LittleEndian.Uint32(rest[4:]))
		rest = after(rest, 8+length+length%2)
	}
	return nil
}

func exifInTIFF(file []byte) []byte { return file }
