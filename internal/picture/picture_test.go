package picture_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"agentd/internal/picture"
	"agentd/test/rig"
)

// Go has no encoder for these. Each starts with a white square of 40 pixels.
var (
	lossyWebP, _    = base64.StdEncoding.DecodeString("UklGRjYAAABXRUJQVlA4ICoAAAAQAwCdASooACgAPjEYi0QiIaERxAAgAwS0gAANwN6fBwAA/v5V0AAAAAA=")
	animatedWebP, _ = base64.StdEncoding.DecodeString("UklGRoYAAABXRUJQVlA4WAoAAAACAAAAJwAAJwAAQU5JTQYAAAAAAAAAAABBTk1GKgAAAAAAAAAAACcAACcAAAAAAAJWUDhMEQAAAC8nwAkAB9D//ve//4GI6H8AAEFOTUYoAAAAAAAAAAAAJwAAJwAAAAAAAFZQOEwPAAAALyfACQAHEP2P/gciov8BAA==")
)

var (
	red   = color.NRGBA{R: 255, A: 255}
	white = color.NRGBA{R: 255, G: 255, B: 255, A: 255}
)

func filled(width, height int, c color.Color) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	paint(pixels, pixels.Rect, c)
	return pixels
}

func paint(pixels *image.NRGBA, area image.Rectangle, c color.Color) {
	draw.Draw(pixels, area, image.NewUniform(c), image.Point{}, draw.Src)
}

func encoded(format string, pixels image.Image) []byte {
	encode := map[string]func(io.Writer, image.Image) error{
		"png":  png.Encode,
		"bmp":  bmp.Encode,
		"jpeg": func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) },
		"gif":  func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
		"tiff": func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) },
	}[format]
	var file bytes.Buffer
	if err := encode(&file, pixels); err != nil {
		panic(err)
	}
	return file.Bytes()
}

// sendable checks that a picture is what it says and within every provider's limits, and returns its pixels.
func sendable(t testing.TB, p picture.Picture) image.Image {
	t.Helper()
	pixels, format, err := image.Decode(bytes.NewReader(p.Data))
	rig.Must(t, err)
	rig.Equal(t, []any{p.MediaType, image.Pt(p.Width, p.Height)}, []any{"image/" + format, pixels.Bounds().Size()})
	if format != "png" && format != "jpeg" || max(p.Width, p.Height) > 2000 || min(p.Width, p.Height) < 32 || len(p.Data) > 3_000_000 {
		t.Errorf("it is a %s of %d×%d pixels and %d bytes", format, p.Width, p.Height, len(p.Data))
	}
	return pixels
}

func prepare(t *testing.T, file []byte) (picture.Picture, image.Image) {
	t.Helper()
	rig.Equal(t, picture.Is(file), true)
	prepared, err := picture.Prepare("x", file)
	rig.Must(t, err)
	rig.Equal(t, len(prepared.Pictures), 1)
	return prepared.Pictures[0], sendable(t, prepared.Pictures[0])
}

// near reports whether a pixel has a colour, but for what a lossy format takes.
func near(pixels image.Image, at image.Point, want color.NRGBA) bool {
	got := color.NRGBAModel.Convert(pixels.At(at.X, at.Y)).(color.NRGBA)
	apart := func(a, b uint8) uint8 { return max(a, b) - min(a, b) }
	return max(apart(got.R, want.R), apart(got.G, want.G), apart(got.B, want.B), apart(got.A, want.A)) < 8
}

func TestAnImageThatFitsGoesByteForByte(t *testing.T) {
	for _, file := range [][]byte{rig.PNG(600, 600, 1), encoded("png", filled(2000, 32, red)), encoded("jpeg", filled(50, 40, red))} {
		p, _ := prepare(t, file)
		rig.Equal(t, bytes.Equal(p.Data, file), true)
	}
}

func TestOtherFormatsAreConverted(t *testing.T) {
	square := filled(40, 40, white)
	for _, file := range [][]byte{encoded("gif", square), encoded("bmp", square), encoded("tiff", square), lossyWebP} {
		_, pixels := prepare(t, file)
		rig.Equal(t, near(pixels, image.Pt(20, 20), white), true)
	}
}

func TestSizes(t *testing.T) {
	for from, want := range map[image.Point]image.Point{
		{2001, 100}: {2000, 100}, {4000, 300}: {2000, 150}, {300, 4000}: {150, 2000},
		{1, 1}: {32, 32}, {16, 14}: {48, 42}, {9000, 2}: {2000, 32},
	} {
		_, pixels := prepare(t, encoded("png", filled(from.X, from.Y, red)))
		rig.Equal(t, []any{pixels.Bounds().Size(), near(pixels, want.Sub(image.Pt(1, 1)), red)}, []any{want, true})
	}
}

func TestScalingSkipsNoThinLine(t *testing.T) {
	for x := 3000; x < 3003; x++ {
		page := filled(6000, 120, white)
		paint(page, image.Rect(x, 0, x+1, 120), color.Black)
		_, pixels := prepare(t, encoded("png", page))
		rig.Equal(t, near(pixels, image.Pt(1000, 9), color.NRGBA{R: 170, G: 170, B: 170, A: 255}), true)
	}
}

func TestALongPageIsCutUpAndNotShrunk(t *testing.T) {
	page := filled(200, 7000, white)
	paint(page, image.Rect(0, 6990, 200, 7000), red)
	prepared, err := picture.Prepare("x", encoded("png", page))
	rig.Must(t, err)
	rig.Equal(t, prepared.Caption, "PNG, 200×7000 pixels, shown from the top down in 4 overlapping parts, each 200 pixels wide")
	for i, part := range prepared.Pictures {
		rig.Equal(t, near(sendable(t, part), image.Pt(0, part.Height-1), red), i == 3)
	}
}

func TestAHeavyImageKeepsItsPixelsOrElseItsTransparency(t *testing.T) {
	opaque, _ := prepare(t, rig.PNG(1100, 1100, 1))
	rig.Equal(t, []any{opaque.MediaType, opaque.Width}, []any{"image/jpeg", 1100})

	noise := image.NewNRGBA(image.Rect(0, 0, 1000, 1000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	paint(noise, image.Rect(0, 0, 50, 50), color.Transparent)
	seeThrough, pixels := prepare(t, encoded("png", noise))
	rig.Equal(t, []any{seeThrough.MediaType, near(pixels, image.Pt(5, 5), color.NRGBA{})}, []any{"image/png", true})
}

func exif(orientation byte) []byte {
	return append([]byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"), orientation, 0, 0, 0, 0, 0, 0)
}

func chunk(name string, data []byte) []byte {
	body := append([]byte(name), data...)
	return slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), body, binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(body)))
}

func TestAPhotographIsTurnedAsItsCameraSays(t *testing.T) {
	stored := filled(96, 64, white)
	paint(stored, image.Rect(0, 0, 32, 32), red)
	asJPEG, asPNG := encoded("jpeg", stored), encoded("png", stored)
	for orientation, corner := range map[byte]image.Point{
		1: {4, 4}, 2: {92, 4}, 3: {92, 60}, 4: {4, 60}, 5: {4, 4}, 6: {60, 4}, 7: {60, 92}, 8: {4, 92}, 99: {4, 4},
	} {
		segment := append([]byte("Exif\x00\x00"), exif(orientation)...)
		for _, file := range [][]byte{
			slices.Concat(asJPEG[:2], []byte{0xff, 0xe1, 0, byte(len(segment) + 2)}, segment, asJPEG[2:]),
			slices.Concat(asPNG[:33], chunk("eXIf", exif(orientation)), asPNG[33:]),
		} {
			p, pixels := prepare(t, file)
			if onItsSide := 5 <= orientation && orientation <= 8; !near(pixels, corner, red) || (p.Width == 64) != onItsSide {
				t.Errorf("a %s with orientation %d is turned wrongly", p.MediaType, orientation)
			}
		}
	}
}

func declaring(width, height uint32) []byte {
	header := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, width), height), 8, 2, 0, 0, 0)
	return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), chunk("IHDR", header), chunk("IEND", nil))
}

func TestRefusals(t *testing.T) {
	whole := rig.PNG(40, 40, 1)
	flipped := slices.Clone(whole)
	flipped[200] ^= 1
	photo := encoded("jpeg", filled(400, 400, red))
	for _, c := range []struct {
		file     []byte
		want     string
		tooLarge bool
	}{
		{nil, "x is empty", false},
		{[]byte("<svg/>"), "not an image", false},
		{whole[:len(whole)/2], "broken PNG", false},
		{whole[:12], "cut short", false},
		{flipped, "checksum", false},
		{photo[:len(photo)-100], "broken JPEG", false},
		{declaring(0, 0), "broken PNG", false},
		{declaring(50000, 50000), "50000×50000", true},
		{declaring(1, 1_000_000), "on a side", true},
		{append(whole, make([]byte, picture.MaxFile)...), "32 MiB", true},
		{[]byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00"), "HEIC format", false},
		{animatedWebP, "animated WebP", false},
	} {
		_, err := picture.Prepare("x", c.file)
		rig.Contains(t, fmt.Sprint(err), c.want)
		rig.Equal(t, errors.Is(err, picture.ErrTooLarge), c.tooLarge)
	}
}

func TestTextIsNoImage(t *testing.T) {
	for _, text := range []string{"", "GIF89a is a format", "BMW makes cars", "RIFF....WEBPVP8 starts one", `<svg xmlns="http://www.w3.org/2000/svg"/>`} {
		rig.Equal(t, picture.Is([]byte(text)), false)
	}
}
