package web

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"nmcp/internal/testserver"
)

// tab is a page in headless Chromium, worked as a person would work it.
type tab struct {
	t     *testing.T
	ctx   context.Context
	bench *bench
}

// findBrowser gives Chromium's path, or ends a test that cannot have it.
func findBrowser(t *testing.T) string {
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if program == "" {
			program, _ = exec.LookPath(name)
		}
	}
	_, missing := exec.LookPath(program)
	testserver.RequireProgram(t, "chromium on PATH", missing)
	return program
}

// openTab signs a new browser in. Any exception, and any breach of the content security policy, fails the test.
func openTab(b *bench) tab {
	t := b.t
	program := findBrowser(t)
	// chromedp adds --no-sandbox, and only for root.
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err == nil && (message.IsException() || strings.Contains(message.Text, "Content Security Policy")) {
				t.Errorf("the browser says: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx)
		closeTab()
		release()
		<-heard
	})
	tb := tab{t, ctx, b}
	tb.do(chromedp.Navigate(b.Link()))
	tb.until(`location.href.endsWith("/inbox")`)
	return tb
}

func (tb tab) do(actions ...chromedp.Action[chromedp.Void]) {
	tb.t.Helper()
	ctx, cancel := context.WithTimeout(tb.ctx, timeout)
	defer cancel()
	must(tb.t, chromedp.Do(ctx, actions...))
}

func (tb tab) open(address string) {
	tb.t.Helper()
	tb.do(chromedp.Navigate(tb.bench.listener.URL() + address))
}

// eval gives the zero value while the page is being replaced.
func eval[T any](tb tab, expression string) T {
	result, _ := chromedp.Run(tb.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	return result
}

func (tb tab) text() string { return eval[string](tb, "document.body.innerText") }

func (tb tab) until(condition string) {
	tb.t.Helper()
	eventually(tb.t, func() string { return condition + " on this page:\n" + tb.text() },
		func() bool {
			return eval[bool](tb, fmt.Sprintf(`document.readyState === "complete" && Boolean(%s)`, condition))
		})
}

func (tb tab) sees(texts ...string) {
	tb.t.Helper()
	for _, text := range texts {
		tb.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
}

func (tb tab) status(want string) {
	tb.t.Helper()
	tb.until(fmt.Sprintf(`document.querySelector("#status").innerText === %q`, want))
}

// settled waits until buttons that have just appeared take clicks.
func (tb tab) settled() { tb.until("performance.now() >= settledAt") }

// click uses the mouse on the button or link of the page's content that starts with that text.
func (tb tab) click(text string) {
	tb.t.Helper()
	find := fmt.Sprintf(`all("main :is(button, a, summary), .toasts button").find((e) => e.checkVisibility() && e.innerText.startsWith(%q))`, text)
	tb.until(find)
	tb.settled()
	at := eval[[2]float64](tb, "((e) => { e.scrollIntoView({block: 'center'}); const r = e.getBoundingClientRect(); return [r.x + r.width / 2, r.y + r.height / 2] })("+find+")")
	tb.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (tb tab) fill(selector, text string) {
	tb.t.Helper()
	tb.until(fmt.Sprintf("((e) => (e.focus(), e.select(), true))(document.querySelector(%q))", selector))
	tb.do(chromedp.KeyEvent(text))
}

// tabTo presses Tab until the control that starts with that text has the focus, and shows that it has.
func (tb tab) tabTo(text string) {
	tb.t.Helper()
	for range 80 {
		tb.do(chromedp.KeyEvent(kb.Tab))
		if strings.HasPrefix(eval[string](tb, "document.activeElement.ariaLabel ?? document.activeElement.innerText")+" ", text+" ") {
			if eval[string](tb, "getComputedStyle(document.activeElement).outlineStyle") == "none" {
				tb.t.Errorf("nothing shows that %q has the focus", text)
			}
			return
		}
	}
	tb.t.Fatalf("Tab never reaches %q on this page:\n%s", text, tb.text())
}

func (tb tab) press(keys string) {
	tb.t.Helper()
	tb.settled()
	tb.do(chromedp.KeyEvent(keys))
}
