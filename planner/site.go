package planner

import "nmcp/planner/internal/rank"

// Site describes what plans see as `site`. The prompt takes from it what is
// nearest to the request, so that its size does not grow with the site.
type Site struct {
	// Guide tells the model how to use site. It must hold nothing from a server or a file.
	Guide string
	// Playbooks names those that the guide refers to, which are listed whole whatever the request.
	Playbooks []string
	// Summary is always shown.
	Summary []string
	// Major entries are shown as far as there is room.
	Major []SiteEntry
	// Minor entries are many and alike. Those nearest to the request are shown, as far as there is room.
	Minor []SiteEntry
}

// SiteEntry is one thing in a site. Name and Keywords are matched against the request, and Line is shown.
type SiteEntry struct{ Name, Keywords, Line string }

func siteSection(site *Site, request string) string {
	if site == nil {
		return ""
	}
	var lines []string
	for _, line := range site.Summary {
		lines = append(lines, OneLine(line, 1500))
	}
	lines = append(lines, fit(siteListings(site.Major), request, siteBudget)...)
	lines = append(lines, fit(siteListings(site.Minor), request, roomsBudget)...)
	return "# Site\n" + site.Guide + "\n" + data(lines)
}

func siteListings(entries []SiteEntry) (listings []listing) {
	for _, entry := range entries {
		listings = append(listings, listing{Item: rank.Item{Name: entry.Name, Text: entry.Keywords}, brief: OneLine(entry.Line, 240)})
	}
	return listings
}
