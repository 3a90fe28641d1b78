package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// workbenchCommand signs in with the link that nmcp ui printed, and makes one request as its page would.
func workbenchCommand(ts *testscript.TestScript, negated bool, args []string) {
	needArgs(ts, negated, args, 3, "workbench LINK GET|POST PATH [FIELD=VALUE...]")
	link, method, path := args[0], args[1], args[2]
	form := url.Values{}
	for _, field := range args[3:] {
		name, text, _ := strings.Cut(field, "=")
		form.Add(name, text)
	}
	client := &http.Client{
		Timeout:       patience,
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}

	signedIn, err := client.Get(link)
	ts.Check(err)
	defer signedIn.Body.Close()
	home, err := signedIn.Location()
	ts.Check(err)

	request, err := http.NewRequest(method, "http://"+home.Host+path, strings.NewReader(form.Encode()))
	ts.Check(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Nmcp-Key", strings.TrimPrefix(home.Fragment, "key="))
	for _, cookie := range signedIn.Cookies() {
		request.AddCookie(cookie)
	}
	response, err := client.Do(request)
	ts.Check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	ts.Check(err)
	if response.StatusCode >= http.StatusBadRequest {
		ts.Fatalf("%s %s answers %s:\n%s", method, path, response.Status, body)
	}
	fmt.Fprintln(ts.Stdout(), response.Header.Get("HX-Redirect"))
	fmt.Fprint(ts.Stdout(), string(body))
}
