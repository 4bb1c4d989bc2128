package provider

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"agentd/agent/config"
)

// probe asks the server about the model, once, and corrects the profile by its answer.
func (c *Client) probe(ctx context.Context) {
	if c.probed {
		return
	}
	c.probed = true
	if c.authorise(ctx) != nil {
		return // the call that follows reports it
	}
	address := strings.TrimSuffix(c.profile.url, "/v1") + c.profile.ProbePath
	var reported report
	var err error
	switch c.profile.Probe {
	case config.NoProbe:
		return
	case config.ProbeProperties:
		reported, err = c.reportInProperties(ctx, address)
	case config.ProbeLoadedModel:
		reported, err = c.reportOnceLoaded(ctx, address)
	case config.ProbeModelList:
		if c.profile.ProbePath == "" {
			address = c.profile.url + c.profile.wire.modelsPath
		}
		reported, err = c.reportInModelList(ctx, address)
	}
	if err != nil {
		slog.Info("the server did not describe the model", "error", c.withoutSecrets(err.Error()))
	}
	c.profile = profileOf(c.model, reported)
	c.Ledger.price = c.profile.price
}

func (c *Client) reportInProperties(ctx context.Context, address string) (report, error) {
	var properties struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Modalities struct {
			Vision *bool `json:"vision"`
		} `json:"modalities"`
	}
	err := c.getJSON(ctx, address+"?model="+url.QueryEscape(c.model.Name), &properties)
	return report{context: max(properties.Settings.Context, 0), vision: properties.Modalities.Vision}, err
}

func (c *Client) reportInModelList(ctx context.Context, address string) (report, error) {
	if !c.profile.local {
		// A service works well enough by the catalogue, so its list must not hold a run up.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
	}
	models, err := c.listModels(ctx, address)
	return findListed(models, c.model.Name).report(&c.profile), err
}

// reportOnceLoaded speaks Ollama's own API, which chooses the context as it loads a model.
func (c *Client) reportOnceLoaded(ctx context.Context, api string) (report, error) {
	size := c.runningContext(ctx, api)
	if size == 0 {
		// A request with no prompt only loads the model. If it fails, there are still its parameters.
		_ = c.postJSON(ctx, api+"/generate", object{"model": c.model.Name, "stream": false}, &object{})
		size = c.runningContext(ctx, api)
	}
	var shown struct {
		Parameters   string   `json:"parameters"`
		Capabilities []string `json:"capabilities"`
	}
	if err := c.postJSON(ctx, api+"/show", object{"model": c.model.Name}, &shown); err != nil {
		return report{context: size}, err
	}
	return report{context: cmp.Or(size, configuredContext(shown.Parameters)), vision: new(slices.Contains(shown.Capabilities, "vision"))}, nil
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

// configuredContext returns the size that a model's own parameters set, or else the smallest default.
func configuredContext(parameters string) int {
	const smallestDefault = 4096
	size := smallestDefault
	if _, rest, found := strings.Cut(parameters, "num_ctx"); found {
		_, _ = fmt.Sscan(rest, &size)
	}
	return size
}
