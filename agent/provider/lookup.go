package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"
)

// lookUpBill asks for the cost of a reply that ended without one. It is nil if there is none to be had.
func (c *Client) lookUpBill(ctx context.Context, replyID string) *float64 {
	if c.profile.BillPath == "" || replyID == "" {
		return nil
	}
	// A stopped call needs its bill most of all, but the user is waiting.
	patience := 3 * time.Second
	if ctx.Err() != nil {
		patience = 1500 * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	address := c.profile.url + c.profile.BillPath + url.QueryEscape(replyID)
	// A bill takes a moment to appear.
	for range 3 {
		var bill struct {
			Data struct {
				Cost     *float64 `json:"total_cost"`
				OwnKey   bool     `json:"is_byok"`
				Upstream *float64 `json:"upstream_inference_cost"`
			} `json:"data"`
		}
		if err := c.getJSON(ctx, address, &bill); err == nil {
			return wholeBill(bill.Data.Cost, bill.Data.OwnKey, bill.Data.Upstream)
		}
		if err := sleep(ctx, 500*time.Millisecond); err != nil {
			break
		}
	}
	return nil
}

// wholeBill adds to a reseller's bill what the model's maker charges to the user's own key there.
// Without that figure there is no bill.
func wholeBill(resellers *float64, ownKey bool, makers *float64) *float64 {
	switch {
	case !ownKey:
		return resellers
	case resellers == nil || makers == nil:
		return nil
	}
	return new(*resellers + *makers)
}

func (c *Client) getJSON(ctx context.Context, address string, result any) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	return c.lookUp(ctx, http.MethodGet, address, nil, result)
}

// postJSON waits as long as a call would, since the server may load a model for it.
func (c *Client) postJSON(ctx context.Context, address string, body object, result any) error {
	ctx, cancel := context.WithTimeout(ctx, c.retry.FirstByte)
	defer cancel()
	return c.lookUp(ctx, http.MethodPost, address, encode(body), result)
}

// lookUp makes one of the small requests that cost nothing, and so pass the ledger by.
func (c *Client) lookUp(ctx context.Context, method, address string, body []byte, result any) error {
	const maxAnswer = 16 << 20
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	c.address(req)
	resp, err := c.http.Do(req)
	if err != nil {
		return c.asError(err)
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	if err != nil {
		return c.asError(err)
	}
	if resp.StatusCode != http.StatusOK {
		return c.refusal(resp, answer)
	}
	if err := json.Unmarshal(answer, result); err != nil {
		return errors.New(address + " did not answer with the expected JSON. It sent: " + c.quote(string(answer), 300))
	}
	return nil
}
