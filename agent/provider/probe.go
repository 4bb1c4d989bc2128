package provider

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"strings"

	"agentd/agent/config"
)

// probeContext returns the context with which a local server runs the model, or 0.
func (c *Client) probeContext(ctx context.Context) int {
	address := strings.TrimSuffix(c.profile.url, "/v1") + c.profile.ContextPath
	var size int
	var err error
	switch c.profile.ContextProbe {
	case config.ProbeProperties:
		size, err = c.contextInProperties(ctx, address)
	case config.ProbeModelList:
		size, err = c.contextInModelList(ctx, address)
	case config.ProbeLoadedModel:
		size, err = c.contextOnceLoaded(ctx, address)
	}
	if err != nil {
		slog.Warn("the server did not name its context size", "error", Redact(err.Error(), c.key))
	}
	return size
}

func (c *Client) contextInProperties(ctx context.Context, address string) (int, error) {
	var properties struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	err := c.getJSON(ctx, address+"?model="+url.QueryEscape(c.model.Name), &properties)
	return properties.Settings.Context, err
}

func (c *Client) contextInModelList(ctx context.Context, address string) (int, error) {
	var list modelList
	if err := c.getJSON(ctx, address, &list); err != nil {
		return 0, err
	}
	for _, model := range list.Data {
		if model.ID == c.model.Name {
			return cmp.Or(model.MaxLength, model.LoadedContext), nil
		}
	}
	return 0, nil
}

// contextOnceLoaded speaks Ollama's own API, which chooses the size as it loads a model.
func (c *Client) contextOnceLoaded(ctx context.Context, api string) (int, error) {
	if size := c.runningContext(ctx, api); size > 0 {
		return size, nil
	}
	// A request with no prompt only loads the model. If it fails, there is still the last way.
	_ = c.postJSON(ctx, api+"/generate", object{"model": c.model.Name, "stream": false}, &object{})
	if size := c.runningContext(ctx, api); size > 0 {
		return size, nil
	}
	return c.configuredContext(ctx, api)
}

// runningContext is 0 if the model is not loaded, or the server does not tell.
func (c *Client) runningContext(ctx context.Context, api string) int {
	var running struct {
		Models []struct {
			Name    string `json:"name"`
			Context int    `json:"context_length"`
		} `json:"models"`
	}
	if err := c.getJSON(ctx, api+"/ps", &running); err != nil {
		return 0
	}
	for _, model := range running.Models {
		if model.Name == c.model.Name || model.Name == c.model.Name+":latest" {
			return model.Context
		}
	}
	return 0
}

// configuredContext returns the size that the model's own parameters set, or else the smallest default.
func (c *Client) configuredContext(ctx context.Context, api string) (int, error) {
	const smallestDefault = 4096
	var shown struct {
		Parameters string `json:"parameters"`
	}
	if err := c.postJSON(ctx, api+"/show", object{"model": c.model.Name}, &shown); err != nil {
		return 0, err
	}
	size := smallestDefault
	if _, rest, found := strings.Cut(shown.Parameters, "num_ctx"); found {
		_, _ = fmt.Sscan(rest, &size)
	}
	return size, nil
}
