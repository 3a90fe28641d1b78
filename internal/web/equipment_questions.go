package web

import (
	"errors"
	"slices"
	"strings"

	"nmcp/internal/building/equipment"
	"nmcp/internal/building/site"
	"nmcp/internal/invalid"
	"nmcp/internal/table"
	"nmcp/internal/view"
)

// questionsShown keeps the page short. The next ones come up as these are answered.
const questionsShown = 25

type questionsView struct {
	stationView
	Questions []equipment.Question
	Open      int
}

func (r request) review() (stationView, *equipment.Review, error) {
	station, err := r.station()
	if err != nil {
		return station, nil, err
	}
	review, err := station.Review(r.Context())
	return station, review, err
}

func (r request) questions(station stationView) (questionsView, error) {
	v := questionsView{stationView: station}
	if station.File == "" {
		return v, nil
	}
	review, err := station.Review(r.Context())
	if err != nil {
		return v, err
	}
	v.Questions = review.Questions()
	v.Open = len(v.Questions)
	if r.FormValue("all") == "" {
		v.Questions = v.Questions[:min(v.Open, questionsShown)]
	}
	return v, nil
}

func questionsPage(r request) (page, error) {
	station, err := r.stationWithNotices()
	if err != nil {
		return page{}, err
	}
	v, err := r.questions(station)
	return page{Title: "Open questions", Section: "/equipment", Template: "site-questions", Data: v}, err
}

func countQuestions(r request) (reply, error) {
	station, err := r.station()
	if err != nil {
		return reply{}, err
	}
	v, err := r.questions(station)
	return reply{template: "question-count", data: v}, err
}

func listPoints(r request) (reply, error) {
	_, review, err := r.review()
	if err != nil {
		return reply{}, err
	}
	question, err := review.Question(r.FormValue("question"))
	if err != nil {
		return reply{}, invalid.Wrap(err)
	}
	question.Options, err = review.OtherPoints(r.Context(), question)
	return reply{template: "other-points", data: question}, err
}

func answerQuestion(r request) (reply, error) {
	station, review, err := r.review()
	if err != nil {
		return reply{}, err
	}
	question, err := review.Question(r.FormValue("question"))
	if err != nil {
		return reply{}, invalid.Wrap(err)
	}
	given := equipment.Reply{Equipment: r.PostForm["equipment"], Picked: r.PostForm["picked"], Answer: site.Answer{Text: r.word("answer")}}
	// A detail is of the point that it was asked about.
	if slices.Equal(r.PostForm["detail-of"], given.Picked) {
		given.Detail = r.word("detail")
	}
	summary, notes, err := review.Answer(r.Context(), question, given)
	if needed, asks := errors.AsType[*site.DetailNeeded](err); asks {
		return reply{template: "question-detail", data: struct {
			Question string
			Picked   []string
		}{needed.Question, given.Picked}}, nil
	}
	if err != nil {
		return reply{}, err
	}
	r.notices.keep(equipmentNotices, append([]string{"Saved " + summary + "."}, notes...))
	return goTo(string(station.At("/equipment/questions"))), nil
}

func importSchedule(r request) (reply, error) {
	station, err := r.station()
	if err != nil {
		return reply{}, err
	}
	if r.MultipartForm == nil || len(r.MultipartForm.File["schedule"]) == 0 {
		return reply{}, invalid.Errorf("choose the schedule's file")
	}
	upload := r.MultipartForm.File["schedule"][0]
	data, err := readUpload(upload)
	if err != nil {
		return reply{}, err
	}
	options := site.ImportOptions{Table: table.Options{Sheet: r.word("sheet")}, FlowUnit: r.word("flow-unit"), Replace: r.word("replace") != ""}
	imported, err := station.Import(r.Context(), upload.Filename, data, options)
	if err != nil {
		return reply{}, err
	}
	var summary strings.Builder
	view.Imported(view.NewPrinter(&summary), imported)
	return reply{template: "schedule-imported", data: struct {
		stationView
		Summary string
	}{station, summary.String()}}, nil
}
