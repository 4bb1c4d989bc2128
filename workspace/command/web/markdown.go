package web

import (
	"context"
	"net/url"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"agentd/internal/fault"
)

// markdownOf converts the page at an address. It returns when the context ends, even if the parser
// or the converter is then in a step that cannot be stopped.
func (c Client) markdownOf(ctx context.Context, source string, address *url.URL) (string, error) {
	var markdown string
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer fault.Recover(&err)
		markdown, err = c.convert(ctx, source, address)
	}()
	select {
	case err := <-done:
		return markdown, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (c Client) convert(ctx context.Context, source string, address *url.URL) (string, error) {
	document, err := html.Parse(strings.NewReader(source))
	if err != nil { // a string can be read, so it is the parser's limit
		return "", errTooLarge("is nested too deeply")
	}
	if err := tidy(document, address, c.Secrets.Conceal); err != nil {
		return "", err
	}
	conv := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithListEndComment(false),
		),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithHeaderPromotion(true),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
		),
	))
	conv.Register.Renderer(skipIfLate, converter.PriorityEarly)
	markdown, err := conv.ConvertNode(document, converter.WithContext(ctx))
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return string(markdown), err
}

func skipIfLate(ctx converter.Context, _ converter.Writer, _ *html.Node) converter.RenderStatus {
	if ctx.Err() != nil {
		return converter.RenderSuccess
	}
	return converter.RenderTryNext
}
