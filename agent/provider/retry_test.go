package provider

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"agentd/internal/scripted"
	"agentd/test/rig"
)

const (
	halfAnAnswer = `data: {"choices":[{"delta":{"content":"Half"}}]}` + "\n\n"
	finishEvent  = `data: {"choices":[{"finish_reason":"stop"}]}` + "\n\n"
)

// streaming is a server in memory, so that its silences can pass on synctest's clock.
func streaming(serve func(ctx context.Context, w io.Writer)) http.RoundTripper {
	return transportFunc(func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodGet {
			return &http.Response{StatusCode: http.StatusNotFound, Body: http.NoBody}, nil
		}
		body, w := io.Pipe()
		go func() {
			serve(r.Context(), w)
			w.CloseWithError(r.Context().Err())
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
	})
}

func TestAStalledStreamIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		o := options("http://scripted.invalid")
		o.Retry.FirstByte = time.Hour
		o.Retry.Stall = time.Minute
		o.Transport = streaming(func(ctx context.Context, w io.Writer) {
			fmt.Fprint(w, halfAnAnswer)
			if requests.Add(1) == 1 {
				<-ctx.Done()
				return
			}
			fmt.Fprint(w, finishEvent)
		})
		started := time.Now()
		reply, _ := complete(t, o)
		rig.Equal(t, reply.Text(), "Half")
		rig.Equal(t, time.Since(started), time.Minute)
	})
}

func TestKeepAlivesCannotHoldARunForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := options("http://scripted.invalid")
		o.Retry.FirstByte = 5 * time.Minute
		o.Retry.Stall = time.Minute
		o.Retry.Waits = nil
		o.Transport = streaming(func(ctx context.Context, w io.Writer) {
			for sleep(ctx, 7*time.Second) == nil {
				fmt.Fprint(w, ": keep-alive\n\ndata: {\"choices\":[]}\n\n")
			}
		})
		started := time.Now()
		_, failure := complete(t, o)
		rig.Contains(t, failure.Message, "went silent")
		rig.Equal(t, time.Since(started), 6*time.Minute)
	})
}

func TestTheCountdownReachesZeroJustBeforeTheNextAttempt(t *testing.T) {
	for wait, want := range map[time.Duration][]string{
		0:                       {"0s left at 0s"},
		2200 * time.Millisecond: {"1s left at 1s", "1s left at 2s", "0s left at 2.2s"},
		3 * time.Second:         {"2s left at 1s", "1s left at 2s", "0s left at 3s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := &scripted.Model{}
			server.Play(raw(http.StatusTooManyRequests, "Not now"))
			o := options("http://scripted.invalid")
			o.Transport = server
			o.Retry.Waits = []time.Duration{wait}
			started := time.Now()
			var got []string
			_, err := New(o).Aside(t.Context(), "hello", &Observer{Countdown: func(left time.Duration) {
				got = append(got, fmt.Sprint(left, " left at ", time.Since(started)))
				rig.Equal(t, len(server.Requests()), 1)
			}})
			rig.Must(t, err)
			rig.Equal(t, got, want)
			rig.Equal(t, len(server.Requests()), 2)
		})
	}
}

func TestStoppingDuringAWaitSendsNothingMore(t *testing.T) {
	p := rig.NewProject(t)
	p.Model.Play(raw(503, "down", "Retry-After", "50"))
	ctx, stop := context.WithCancel(t.Context())
	_, err := New(options(p.URL)).Complete(ctx, &History{}, Observer{Retry: func(_ string, wait time.Duration) {
		rig.Equal(t, wait, 50*time.Second)
		stop()
	}})
	rig.Equal(t, err, context.Canceled)
	rig.Equal(t, len(p.Model.Requests()), 1)
}

func TestARateLimitIsWaitedOutForAsLongAsThereIsPatience(t *testing.T) {
	for status, want := range map[int]time.Duration{http.StatusTooManyRequests: 58*time.Minute + 2*time.Second, http.StatusBadGateway: 2*time.Minute + 2*time.Second} {
		synctest.Test(t, func(t *testing.T) {
			server := &scripted.Model{}
			server.Play(slices.Repeat([]scripted.Reply{raw(status, "Not now")}, 100)...)
			o := options("http://scripted.invalid")
			started := time.Now()
			o.Transport = server
			o.Patience = time.Hour
			o.Retry.Waits = []time.Duration{2 * time.Second, 2 * time.Minute}
			_, failure := complete(t, o)
			rig.Contains(t, failure.Message, "Not now")
			rig.Equal(t, time.Since(started), want)
		})
	}
}
