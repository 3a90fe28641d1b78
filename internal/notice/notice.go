// Package notice carries warnings and remarks from the work on a request to
// whoever made that request. They travel with its context, so that a terminal
// can print each at once and two pages never see each other's.
package notice

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// Notice is something to tell a person that stops nothing.
type Notice struct {
	Text string
	// Warning is unset on a plain remark, such as how a table was read.
	Warning bool
}

type handlerKey struct{}

// WithHandler has the notices of work under the new context go to handle, which may be called concurrently.
func WithHandler(ctx context.Context, handle func(Notice)) context.Context {
	return context.WithValue(ctx, handlerKey{}, handle)
}

// Warnf reports something odd.
func Warnf(ctx context.Context, format string, args ...any) {
	send(ctx, Notice{Text: fmt.Sprintf(format, args...), Warning: true})
}

// Infof reports how something was understood.
func Infof(ctx context.Context, format string, args ...any) {
	send(ctx, Notice{Text: fmt.Sprintf(format, args...)})
}

func send(ctx context.Context, n Notice) {
	if handle, ok := ctx.Value(handlerKey{}).(func(Notice)); ok {
		handle(n)
	}
}

// List collects notices, each once. It is safe for concurrent use.
type List struct {
	mu    sync.Mutex
	texts []string
}

// Add is a handler.
func (l *List) Add(n Notice) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.texts, n.Text) {
		l.texts = append(l.texts, n.Text)
	}
}

// Warn adds a warning that belongs to no request.
func (l *List) Warn(text string) { l.Add(Notice{Text: text, Warning: true}) }

// Texts lists the notices so far.
func (l *List) Texts() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.texts)
}

// Take lists the notices so far, and empties the list.
func (l *List) Take() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	texts := l.texts
	l.texts = nil
	return texts
}
