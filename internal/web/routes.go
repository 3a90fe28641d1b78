package web

import (
	"errors"
	"net/http"
	"net/url"

	"nmcp/internal/chat"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/runs"
	"nmcp/internal/table"
	"nmcp/internal/yamldoc"
)

// pages only look. Whatever stores, connects or sends is an action.
var pages = map[string]func(request) (page, error){
	"/inbox":            inboxPage,
	"/runs":             runsPage,
	"/runs/{id}":        runPage,
	"/runs/{id}/plan":   planPage,
	"/runs/{id}/report": reportPage,
	"/runs/{id}/audit":  runAuditPage,
	"/reports":          projectPage,
	"/audit":            auditPage,
	"/plans/new":        newPlanPage,
	"/chat":             chatPage,
	"/playbooks":        playbooksPage,
	"/playbooks/{name}": playbookPage,
	"/servers":          serversPage,
	"/tools":            toolsPage,
	"/tool":             toolPage,
	"/memory":           memoryPage,
	"/settings":         settingsPage,
	"/help":             helpPage,
	"/shell":            func(request) (page, error) { return page{Title: "nmcp", Template: "nothing"}, nil },
	"/":                 func(request) (page, error) { return page{}, errNoPage },

	"/equipment":           equipmentPage,
	"/equipment/unit":      unitPage,
	"/equipment/questions": questionsPage,
}

var actions = map[string]func(request) (reply, error){
	"/runs/{id}/start":      savingEdit(startDraft),
	"/runs/{id}/approve":    approve,
	"/runs/{id}/reject":     reject,
	"/runs/{id}/answer":     answer,
	"/runs/{id}/settle":     settle,
	"/runs/{id}/confirm":    confirm,
	"/runs/{id}/resume":     savingEdit(resume),
	"/runs/{id}/cancel":     cancel,
	"/runs/{id}/retest":     retest,
	"/runs/{id}/rollback":   rollBack,
	"/runs/{id}/plan":       savePlan,
	"/runs/{id}/project":    nameRunsProject,
	"/reports/project":      nameProject,
	"/plans":                saveNewPlan,
	"/plans/check":          checkPlan,
	"/audit/verify":         verifyAudit,
	"/chat":                 send,
	"/chat/stop":            stopReply,
	"/chat/revise":          drafting((*chat.Conversation).Revise),
	"/chat/answer":          drafting((*chat.Conversation).Answer),
	"/chat/save":            draftPlaybook,
	"/chat/keep":            keepPlaybook,
	"/chat/delete":          deleteChat,
	"/playbooks/{name}":     startPlaybook,
	"/servers/connect":      connectServer,
	"/servers/disconnect":   disconnect,
	"/tool":                 callTool,
	"/memory":               remember,
	"/memory/{note}/forget": forget,
	"/settings/server":      changeServer,
	"/settings/model":       changeModel,
	"/settings/policy":      addPolicy,
	"/settings/reload":      reloadConfig,
	"/settings/doctor":      examine,
	"/settings/rename":      renameServer,
	"/settings/remove":      removeServer,

	"/equipment/discover":        discoverEquipment,
	"/equipment/questions/count": countQuestions,
	"/equipment/points":          listPoints,
	"/equipment/import":          importSchedule,
	"/equipment/answer":          answerQuestion,
	"/equipment/unit/values":     unitPart("unit-values", readValues),
	"/equipment/unit/trend":      unitPart("unit-trend", readTrend),
	"/equipment/unit/results":    unitPart("unit-results", readResults),

	"/playbooks/{name}/options": playbookOptions,
	"/runs/{id}/start/options":  draftOptions,
	"/runs/{id}/correct":        correctAnswer,
}

func (wb *Workbench) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range pages {
		mux.HandleFunc("GET "+pattern, wb.handling(wb.showing(handle)))
	}
	for pattern, handle := range actions {
		mux.HandleFunc("POST "+pattern, wb.handling(wb.acting(handle)))
	}
	mux.HandleFunc("GET /audit.csv", wb.handling(wb.sendAudit))
	mux.HandleFunc("GET /runs/{id}/report/{format}", wb.handling(wb.sendReport))
	mux.HandleFunc("GET /reports/{format}", wb.handling(wb.sendProject))
	return mux
}

// request is what a handler works with.
type request struct {
	*http.Request
	*Workbench
	// heard holds the notices of the work on this request.
	heard *notice.List
}

func (r request) id() string { return r.PathValue("id") }

func (wb *Workbench) handling(handle func(http.ResponseWriter, request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		heard := &notice.List{}
		handle(w, request{r.WithContext(notice.WithHandler(r.Context(), heard.Add)), wb, heard})
	}
}

func (wb *Workbench) showing(handle func(request) (page, error)) func(http.ResponseWriter, request) {
	return func(w http.ResponseWriter, r request) {
		p, err := handle(r)
		if err != nil {
			wb.showFault(w, r, err)
			return
		}
		wb.show(w, r, http.StatusOK, p)
	}
}

func (wb *Workbench) showFault(w http.ResponseWriter, r request, err error) {
	wb.show(w, r, statusOf(err), page{Title: http.StatusText(statusOf(err)), Template: "fault-page", Data: err})
}

// show sends a page or, to its poll, the regions that have changed.
func (wb *Workbench) show(w http.ResponseWriter, r request, status int, p page) {
	s := shell{page: p, Poll: "/shell", Simulated: wb.app.Records.Selection.Simulated, OnExports: wb.app.Records.Selection.OnExports()}
	if len(p.Live) > 0 {
		s.Poll = r.URL.RequestURI()
	}
	waiting, err := r.app.Records.Inbox(r.Context())
	s.Waiting = len(waiting)
	s.Abandoned, s.Blind = r.app.Records.Abandoned(r.Context())
	if s.Blind == nil {
		s.Blind = err
	}
	s.Warnings = r.heard.Take()
	have, polling := r.URL.Query()["have"]
	if !polling {
		s.Earlier = wb.unshown.Take()
		wb.send(w, status, "layout", s)
		return
	}
	changed, err := wb.changes(s, have)
	if err != nil {
		wb.send(w, statusOf(err), "fault", err)
		return
	}
	wb.send(w, status, "regions", changed)
}

// reply is what an action gives back: a page to go to, or a fragment to show under its form.
type reply struct {
	goTo     string
	template string
	data     any
}

func goTo(address string) reply { return reply{goTo: address} }

func toRun(id string) reply { return goTo("/runs/" + id) }

// backToRun shows a run after something was done to it: in the chat, if that is where it was done.
func (r request) backToRun(id string) reply {
	if current, err := url.Parse(r.Header.Get("HX-Current-URL")); err == nil && current.Path == "/chat" && id == r.id() {
		return goTo("/chat?" + current.Query().Encode())
	}
	return toRun(id)
}

func (wb *Workbench) acting(handle func(request) (reply, error)) func(http.ResponseWriter, request) {
	return func(w http.ResponseWriter, r request) {
		var answer reply
		err := readForm(r.Request)
		if err == nil {
			answer, err = handle(r)
		}
		for _, text := range r.heard.Take() {
			wb.unshown.Add(notice.Notice{Text: text})
		}
		switch {
		case err != nil && r.id() != "" && runs.AsksToConfirm(err.Error()):
			wb.send(w, statusOf(err), "refusal", refusal{r.id(), err})
		case err != nil:
			template, data := formReply(err)
			wb.send(w, statusOf(err), template, data)
		case answer.goTo != "":
			w.Header().Set("HX-Redirect", answer.goTo)
			w.WriteHeader(http.StatusNoContent)
		default:
			wb.send(w, http.StatusOK, answer.template, answer.data)
		}
	}
}

// maxRequest has room for a table, and for a plan or the other fields beside it.
const maxRequest = table.MaxSize + yamldoc.MaxSize

var errTooLarge = errors.New("the request is too large: a table may have 50 MiB, and a plan 4 MiB; give larger trend exports to `nmcp ui --trends PATH`")

func readForm(r *http.Request) error {
	err := r.ParseForm()
	if err == nil {
		// With this much memory no upload reaches the disk.
		err = r.ParseMultipartForm(maxRequest)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return invalid.Errorf("the form cannot be read: %w", err)
	}
	return nil
}
