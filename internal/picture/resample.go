package picture

import (
	"image"
	"image/draw"
)

// resample returns a part of an image at another size. Each new pixel is the mean of the area
// that it covers, so a thin stroke gets paler but is never skipped. It works a row at a time:
// the filters of x/image/draw would need 400 MB beside a 50-megapixel photograph.
func resample(from image.Image, part image.Rectangle, size image.Point) *image.RGBA {
	const channels = 4 // with alpha multiplied in, so that what is transparent lends no colour
	to := image.NewRGBA(image.Rectangle{Max: size})
	columns := overlaps(part.Dx(), size.X)
	row := image.NewRGBA(image.Rect(0, 0, part.Dx(), 1))
	sums := make([]float32, channels*size.X)

	rows := overlaps(part.Dy(), size.Y)
	for i, r := range rows {
		if i == 0 || rows[i-1].from != r.from {
			draw.Draw(row, row.Rect, from, part.Min.Add(image.Pt(0, r.from)), draw.Src)
		}
		for _, c := range columns {
			share := r.share * c.share
			pixel := row.Pix[channels*c.from:][:channels]
			sum := sums[channels*c.to:][:channels]
			for k := range channels {
				sum[k] += share * float32(pixel[k])
			}
		}
		if i == len(rows)-1 || rows[i+1].to != r.to {
			for k, sum := range sums {
				to.Pix[r.to*to.Stride+k] = uint8(min(sum+0.5, 255))
			}
			clear(sums)
		}
	}
	return to
}

// An overlap is the share that an old pixel has in a new one, along one axis.
type overlap struct {
	from, to int
	share    float32
}

// overlaps returns them in order, for an axis that goes from one length to another.
func overlaps(before, now int) []overlap {
	// In units of which an old pixel has now, and a new one before, all edges are whole numbers.
	var all []overlap
	for at := 0; at < before*now; {
		from, to := at/now, at/before
		end := min((from+1)*now, (to+1)*before)
		all = append(all, overlap{from: from, to: to, share: float32(end-at) / float32(before)})
		at = end
	}
	return all
}
