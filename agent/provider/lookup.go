package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// A modelList is a server's list of models, with what the local ones add to it.
type modelList struct {
	Data []struct {
		ID            string `json:"id"`
		MaxLength     int    `json:"max_model_len"`         // from vLLM
		LoadedContext int    `json:"loaded_context_length"` // from LM Studio
	} `json:"data"`
}

// Models returns the server's models, in the order of their names.
func (c *Client) Models(ctx context.Context) ([]Listing, error) {
	var list modelList
	if err := c.getJSON(ctx, c.profile.url+c.profile.wire.modelsPath, &list); err != nil {
		return nil, err
	}
	var names []string
	for _, model := range list.Data {
		names = append(names, strings.TrimPrefix(model.ID, "models/")) // Gemini lists them so
	}
	slices.Sort(names)
	var listings []Listing
	for _, name := range names {
		model := c.model
		model.Name = name
		listings = append(listings, listingOf(name, new(profileOf(model))))
	}
	return listings, nil
}

// lookUpBill asks for the cost of a reply that ended without one. It is nil if there is none to be had.
func (c *Client) lookUpBill(ctx context.Context, replyID string) *float64 {
	if c.profile.BillPath == "" || replyID == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	address := c.profile.url + c.profile.BillPath + url.QueryEscape(replyID)
	// A bill takes a moment to appear.
	for range 3 {
		var bill struct {
			Data struct {
				Cost *float64 `json:"total_cost"`
			} `json:"data"`
		}
		if err := c.getJSON(ctx, address, &bill); err == nil {
			return bill.Data.Cost
		}
		if err := sleep(ctx, 500*time.Millisecond); err != nil {
			break
		}
	}
	return nil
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
	c.setHeaders(req)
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
