package web

import (
	"net/url"
	"slices"
	"sync"
)

// Recent holds the last pages that were fetched, so that the parts of each fit together. The
// zero value is ready for use, and it is safe for concurrent use.
type Recent struct {
	pagesMu sync.Mutex
	pages   []recentPage // the newest first
}

type recentPage struct {
	asked string
	page  Page
}

// Add notes the page that an address has led to.
func (r *Recent) Add(address *url.URL, page Page) {
	const most = 8
	r.pagesMu.Lock()
	defer r.pagesMu.Unlock()
	others := slices.DeleteFunc(r.pages, func(p recentPage) bool { return p.asked == address.String() })
	r.pages = append([]recentPage{{address.String(), page}}, others[:min(len(others), most-1)]...)
}

// Find returns the page that an address has led to, or that was found at it.
func (r *Recent) Find(address *url.URL) (Page, bool) {
	r.pagesMu.Lock()
	defer r.pagesMu.Unlock()
	for _, p := range r.pages {
		if p.asked == address.String() || p.page.Address == address.String() {
			return p.page, true
		}
	}
	return Page{}, false
}
