package web

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"testing"

	"nmcp/engine"
)

func (b *bench) postExports(address, order string, files map[string]string) response {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, text := range files {
		part, err := form.CreateFormFile("trends", name)
		must(b.t, err)
		_, err = part.Write([]byte(text))
		must(b.t, err)
	}
	must(b.t, form.WriteField("trends-date-order", order))
	must(b.t, form.Close())
	request := b.request(http.MethodPost, address, &body)
	request.Header.Set("Content-Type", form.FormDataContentType())
	return b.do(request)
}

func TestAReviewTakesUploadedExports(t *testing.T) {
	const address, export = "/playbooks/ahu-trend-review", "Time,SAT (°F),MAT (°F),SF Status\n5/7/2022 12:00,55,60,On\n"
	for _, simulated := range []bool{false, true} {
		b := startBench(t, simulated, "")
		b.get(address).want(http.StatusOK, "Trend exports")
		b.get("/playbooks/vav-airflow").lacks("Trend exports")
		files := map[string]string{"AHU-1.csv": export, "../AHU-2.csv": export}
		b.postExports(address, "", files).want(http.StatusBadRequest, "“Order of dates”")
		id := b.postExports(address, "mdy", files).run()
		run := b.await(id, engine.Done)
		if run.Simulated || run.Exports == nil || run.Exports.Points != 6 {
			t.Fatalf("the run is on %+v, simulated: %v", run.Exports, run.Simulated)
		}
		b.get("/runs/"+id).want(http.StatusOK, "trend exports", "AHU-2")
		b.get("/runs/"+id+"/report/html").want(http.StatusOK, "TREND EXPORTS")
	}
}
