package cli

// jobControl has nothing to do on Windows, where a console cannot suspend a process.
type jobControl struct {
	warn func(string)
}

func (*jobControl) keepRunning() (done func()) { return func() {} }
