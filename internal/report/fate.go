package report

// Released reports whether a temporary write was seen to be restored.
func (f Fate) Released() bool { return f == restored }

// Lasts reports whether the change was meant to stay, and does.
func (f Fate) Lasts() bool { return f == permanent || f == superseded }

// Held reports whether a temporary write has yet to be restored.
func (f Fate) Held() bool { return f == stillHeld }

// Doubtful reports whether the target may not be as the plan meant to leave it, although nmcp has let it go.
func (f Fate) Doubtful() bool { return !f.routine() && !f.Lasts() && !f.Held() }
