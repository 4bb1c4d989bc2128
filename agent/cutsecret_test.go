package agent_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/text/encoding/unicode"

	. "agentd/internal/scripted"
	"agentd/test/rig"
)

const cutToken = "zq8Xk2madeUp77valueABCDEFGH"

// aroundCut returns lines in which a token stands on each side of a cut at some column, and across it.
func aroundCut(column int, format string) (lines string) {
	for padding := column - 40; padding < column+10; padding += 5 {
		lines += fmt.Sprintf(format, strings.Repeat("-", padding), cutToken)
	}
	return lines
}

func TestACutLeavesNoPartOfASecret(t *testing.T) {
	const notebook = `{"nbformat": 4, "cells": [{"cell_type": "code", "source": "", "outputs": [{"text": "%s%s%[1]s"}]}]}`
	for name, c := range map[string]struct {
		file, content string
		call          Reply
	}{
		"after a match":  {"a.txt", aroundCut(300, "needle%s%s%[1]s\n"), grep()},
		"before a match": {"a.txt", aroundCut(100, "%[1]s%[1]s%[1]s%[2]s%[1]sneedle\n"), grep()},
		"a signature":    {"a.py", aroundCut(110, "def f(a='%s%s%[1]s'):\n"), Call("repo_map")},
		"a long line":    {"a.txt", strings.Repeat("-", 7985) + cutToken, Read("a.txt")},
		"an output":      {"a.ipynb", fmt.Sprintf(notebook, strings.Repeat("-", 740), cutToken), Read("a.ipynb")},
		"the nearest":    {"a.txt", strings.Repeat("tide ", 797) + cutToken, Edit("a.txt", strings.Repeat("tide ", 797)+"x", "")},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(t)
			h.Write(".env", "API_TOKEN="+cutToken+"\n")
			h.Write(c.file, c.content)
			result := h.one(c.call)
			rig.Equal(t, len(result) > 700, true)
			rig.Lacks(t, result, cutToken[:5], cutToken[len(cutToken)-5:])
		})
	}
}

func TestACommandShowsNoSecretInUTF16(t *testing.T) {
	h := newAuto(t)
	h.Write(".env", "API_TOKEN="+cutToken+"\n")
	h.Write("a.txt", encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), cutToken))
	rig.Contains(t, h.one(Bash("cat a.txt")), "[secret:API_TOKEN.utf16]")
}

func TestACutInWhatAnMCPServerSaysLeavesNoPartOfASecret(t *testing.T) {
	dock := newDock(strings.Repeat(cutToken+" ", 500))
	dock.AddResource(&mcp.Resource{URI: "dock://keys", Name: "keys"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: strings.Repeat(cutToken+",", 3000)}}}, nil
	})
	h := withDock(t, dock)
	h.Write(".env", "API_TOKEN="+cutToken+"\n")
	rig.Contains(t, h.one(Call("mcp_dock_read_resource", "uri", "dock://keys")), "Call again with offset")
	rig.Lacks(t, h.lastRequest(""), cutToken[:3])
}
