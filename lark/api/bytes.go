package api

import "io"

// An Upload is a request whose JSON is followed by raw bytes.
type Upload interface {
	// WriteBytes is called by the client, anew for each attempt.
	WriteBytes(to io.Writer) error
}

// A Receiver is given the bytes of an Upload, before its handler runs.
type Receiver interface {
	Receive(bytes io.Reader)
}

// A Download is a response of raw bytes, which the handler writes as they come. To fetch one, give Client.Send an io.Writer.
type Download func(to io.Writer) error
