package session

import (
	"slices"
	"testing"

	"agentd/agent/message"
	"agentd/agent/provider"
)

func TestWhichImagesAreDroppedAtALimit(t *testing.T) {
	showing := func(count int) message.Message {
		return message.New(message.User, "see").With(slices.Repeat([]message.Image{{Data: make([]byte, 100)}}, count))
	}
	for _, c := range []struct {
		seen, fresh     int
		limits          provider.ImageLimits
		dropped, unseen int
	}{
		{seen: 19, fresh: 1, limits: provider.ImageLimits{Count: 20, Bytes: 2000}},
		{seen: 20, fresh: 1, limits: provider.ImageLimits{Count: 20, Bytes: 9000}, dropped: 11},
		{seen: 10, fresh: 1, limits: provider.ImageLimits{Count: 20, Bytes: 1000}, dropped: 6},
		{seen: 2, fresh: 4, limits: provider.ImageLimits{Count: 5, Bytes: 9000}, dropped: 2},
		{seen: 2, fresh: 7, limits: provider.ImageLimits{Count: 5, Bytes: 9000}, dropped: 4, unseen: 2},
		{seen: 1, fresh: 1, limits: provider.ImageLimits{Count: 1, Bytes: 9000}, dropped: 1},
	} {
		queue := queueImages([]message.Message{showing(c.seen), message.New(message.Assistant, "ok"), showing(c.fresh)})
		queue.keepWithin(c.limits)
		var got Compaction
		queue.note(&got)
		if got.Images != c.dropped || got.Unseen != c.unseen {
			t.Errorf("%+v: %d were dropped, %d of them unseen", c, got.Images, got.Unseen)
		}
	}
}
