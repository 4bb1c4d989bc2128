package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
)

// targetSaving is how much of each peer's bill agentd should save.
const targetSaving = 1.0 / 3

const billMethod = `
One task of %d steps in %s, against a scripted model, billed at the list
prices of %s: $%.2f for a million tokens written to the cache, $%.2f read from it, and
$%.2f of output. In brackets are the tokens written to the cache. A kind's cost includes
reading it again in every later request. The scripted model spends nothing on thinking.
`

func reportBills(w io.Writer, contestants []contestant, bills []bill) {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	header := []string{""}
	for _, c := range contestants {
		header = append(header, c.name)
	}
	fmt.Fprintln(table, strings.Join(header, "\t"))
	row := func(title string, cell func(bill) string) {
		cells := []string{title}
		for _, b := range bills {
			cells = append(cells, cell(b))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("the task's bill, cents", func(b bill) string { return cents(b.total()) })
	for k, title := range kindTitles {
		row("  "+title, func(b bill) string { return fmt.Sprintf("%s (%d)", cents(b.by[k]), b.by[k].written) })
	}
	row("tokens written to the cache", func(b bill) string { return priced(b.total().written, usage{written: b.total().written}) })
	row("tokens read from the cache", func(b bill) string { return priced(b.total().read, usage{read: b.total().read}) })
	row("tokens of output", func(b bill) string { return priced(b.total().output, usage{output: b.total().output}) })
	row("requests that changed the prefix", func(b bill) string { return strconv.Itoa(b.misses) })
	table.Flush()
	if contestants[0].name == "agentd" {
		for i, peer := range contestants[1:] {
			fmt.Fprintf(w, "agentd against %s: %s\n", peer.name, saving(bills[0], bills[i+1]))
		}
	}
	fmt.Fprintf(w, billMethod, len(taskSteps), taskModule, billedModel, cacheWritePrice, cacheReadPrice, outputPrice)
}

func cents(u usage) string { return fmt.Sprintf("%.2f", u.dollars()*100) }

func priced(tokens int, u usage) string { return fmt.Sprintf("%d for %s", tokens, cents(u)) }

func saving(own, peer bill) string {
	saved := 1 - own.total().dollars()/peer.total().dollars()
	// Rounded down, so that a miss never reads as the target.
	percent := math.Floor(saved*1000) / 10
	switch {
	case saved >= targetSaving:
		return fmt.Sprintf("%.1f%% less, target of a third met", percent)
	case saved > 0:
		return fmt.Sprintf("%.1f%% less, target of a third MISSED", percent)
	}
	return fmt.Sprintf("%.1f%% MORE, target of a third less MISSED", math.Abs(percent))
}
