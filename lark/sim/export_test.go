package sim

// AwaitingAck counts the events that are pushed and neither answered nor overdue.
func (s *Server) AwaitingAck() int {
	defer s.view()()
	n := 0
	for _, p := range s.pushes {
		if p.due.IsZero() {
			n++
		}
	}
	return n
}
