package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// lookUp makes one of the small requests that cost nothing: a GET, or a POST if there is a body.
func (c *Client) lookUp(ctx context.Context, address string, body, result any) error {
	const most = 16 << 20
	method, data, patience := http.MethodGet, []byte(nil), 10*time.Second
	if body != nil {
		method, data, patience = http.MethodPost, encode(body), c.retry.FirstByte // it may load a model
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(data))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	c.authorize(req)
	resp, err := c.http.Do(req)
	if err != nil {
		return c.asError(err)
	}
	defer resp.Body.Close()
	if data, err = io.ReadAll(io.LimitReader(resp.Body, most)); err == nil && resp.StatusCode != http.StatusOK {
		return c.refusal(resp, data)
	}
	if err != nil || json.Unmarshal(data, result) != nil {
		return errors.New(address + " did not answer with the expected JSON")
	}
	return nil
}

// A listing is a server's list of models, with what the local ones add to it.
type listing struct {
	Data []struct {
		ID     string `json:"id"`
		Length int    `json:"max_model_len"`         // vLLM
		Loaded int    `json:"loaded_context_length"` // LM Studio
	} `json:"data"`
}

// Models returns the names of the server's models, in order.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	var list listing
	address := c.model.URL() + "/models"
	if c.model.Format() == "messages" {
		address += "?limit=1000"
	}
	err := c.lookUp(ctx, address, nil, &list)
	var names []string
	for _, m := range list.Data {
		names = append(names, strings.TrimPrefix(m.ID, "models/"))
	}
	slices.Sort(names)
	return names, err
}

// askContext returns the context with which a local server runs the model, or 0.
func (c *Client) askContext(ctx context.Context) (size int) {
	root := strings.TrimSuffix(c.model.URL(), "/v1")
	var err error
	switch provider := c.model.Provider; provider {
	case "llama.cpp":
		var props struct {
			Settings struct {
				Context int `json:"n_ctx"`
			} `json:"default_generation_settings"`
		}
		err = c.lookUp(ctx, root+"/props?model="+url.QueryEscape(c.model.Name), nil, &props)
		size = props.Settings.Context
	case "vllm", "lmstudio":
		var list listing
		err = c.lookUp(ctx, root+map[string]string{"vllm": "/v1/models", "lmstudio": "/api/v0/models"}[provider], nil, &list)
		for _, m := range list.Data {
			if m.ID == c.model.Name {
				size = cmp.Or(m.Length, m.Loaded)
			}
		}
	case "ollama":
		size, err = c.ollamaContext(ctx, root)
	}
	if err != nil {
		slog.Warn("the server did not name its context size", "error", Redact(err.Error(), c.key))
	}
	return size
}

// ollamaContext goes by the loaded model, since Ollama chooses the size as it loads one.
func (c *Client) ollamaContext(ctx context.Context, root string) (int, error) {
	const smallestDefault = 4096
	for attempt := range 2 {
		var running struct {
			Models []struct {
				Name    string `json:"name"`
				Context int    `json:"context_length"`
			} `json:"models"`
		}
		_ = c.lookUp(ctx, root+"/api/ps", nil, &running)
		for _, m := range running.Models {
			if (m.Name == c.model.Name || m.Name == c.model.Name+":latest") && m.Context > 0 {
				return m.Context, nil
			}
		}
		if attempt == 0 { // a request with no prompt only loads the model
			_ = c.lookUp(ctx, root+"/api/generate", object{"model": c.model.Name, "stream": false}, &object{})
		}
	}
	var shown struct {
		Parameters string `json:"parameters"`
	}
	if err := c.lookUp(ctx, root+"/api/show", object{"model": c.model.Name}, &shown); err != nil {
		return 0, err
	}
	size := smallestDefault
	if _, rest, set := strings.Cut(shown.Parameters, "num_ctx"); set {
		_, _ = fmt.Sscan(rest, &size)
	}
	return size, nil
}

// generationCost asks OpenRouter for the bill of a stream that ended without one. Its
// statistics take a moment to appear.
func (c *Client) generationCost(ctx context.Context, id string) *float64 {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for range 3 {
		var generation struct {
			Data struct {
				Cost *float64 `json:"total_cost"`
			} `json:"data"`
		}
		if c.lookUp(ctx, c.model.URL()+"/generation?id="+url.QueryEscape(id), nil, &generation) == nil || pause(ctx, 500*time.Millisecond, nil) != nil {
			return generation.Data.Cost
		}
	}
	return nil
}
