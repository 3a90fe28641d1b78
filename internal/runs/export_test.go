package runs

// Watching reports whether the Background still drives or watches the run.
func (b *Background) Watching(id string) bool { return b.attempt(id) != nil }
