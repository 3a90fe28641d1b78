package web

import "strings"

// correctAnswer takes back the answer that the page showed, and has the run ask again.
func correctAnswer(r request) (reply, error) {
	if strings.TrimSpace(r.FormValue("step")) == "" {
		return reply{}, errStale
	}
	run, err := r.app.Runs.Correct(r.Context(), r.id(), r.FormValue("step"))
	if err != nil {
		return reply{}, err
	}
	return r.goOn(run.ID)
}
