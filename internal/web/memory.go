package web

import (
	"strconv"

	"nmcp/internal/memory"
	"nmcp/internal/servers"
)

func memoryPage(r request) (page, error) {
	search := r.FormValue("search")
	notes, err := r.app.Notes.Recall(memory.Query{Words: search, Limit: pageSize})
	// With no servers, or a broken config, notes still hold everywhere.
	connections, _ := r.app.Tools.Connections(r.Context())
	return page{Title: "Memory", Section: "/memory", Template: "memory", Data: struct {
		Search  verbatim
		Notes   []memory.Note
		Full    bool
		Servers []servers.Status
		// Only is set if the global flags keep notes to one server.
		Only bool
	}{verbatim(search), notes, len(notes) == pageSize, connections, r.app.Records.Selection.Simulated || r.app.Records.Selection.Server != ""}}, err
}

func remember(r request) (reply, error) {
	_, err := r.app.Notes.Remember(r.Context(), memory.Note{Text: typed(r.FormValue("text")), Tags: []string{r.FormValue("tags")}, Station: r.FormValue("station"), By: memory.Person})
	return goTo("/memory"), err
}

func forget(r request) (reply, error) {
	id, err := strconv.ParseInt(r.PathValue("note"), 10, 64)
	if err != nil {
		return reply{}, errNoPage
	}
	_, err = r.app.Notes.Forget(id, memory.Person)
	return goTo("/memory"), err
}
