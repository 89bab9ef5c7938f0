package localaws

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/beevik/etree"
)

type element = etree.Element

// reply is an HTTP answer, moto's or ours. moto's refusals travel as errors.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func (r *reply) Error() string { return fmt.Sprintf("moto answered %d: %s", r.status, r.body) }

func (r *reply) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

// apiError is a refusal of ours, in AWS's terms.
type apiError struct {
	status        int
	code, message string
	grace         time.Duration // how much longer than usual CutRetries waits
}

func (e *apiError) Error() string { return e.code + ": " + e.message }

func refuse(code, format string, args ...any) *apiError {
	return &apiError{status: http.StatusBadRequest, code: code, message: fmt.Sprintf(format, args...)}
}

func (e *apiError) withStatus(status int) *apiError {
	e.status = status
	return e
}

// s3ControlPath starts the calls of S3 Control, which signs as S3 does.
const s3ControlPath = "/v20180820/"

// errorReply puts err in the protocol of r's service.
func (r *request) errorReply(err error) *reply {
	if out, ok := errors.AsType[*reply](err); ok {
		return out
	}
	refusal, ok := errors.AsType[*apiError](err)
	if !ok {
		refusal = refuse("LocalAWSFailure", "%s %s: %v", r.Service, r.Action, err)
	}
	out := jsonReply(object{"__type": refusal.code, "message": refusal.message})
	detail := etree.NewElement("Error")
	setText(detail, "Code", refusal.code)
	setText(detail, "Message", refusal.message)
	switch {
	case r.in.Header.Get("Smithy-Protocol") != "":
		_ = out.toCBOR()
	case r.Service == "s3" && !strings.HasPrefix(r.in.URL.Path, s3ControlPath):
		out = xmlReply(detail)
	case r.Service == "ec2":
		out = xmlReply(wrap("Response", wrap("Errors", detail)))
	case r.isForm() || r.Service == "s3" || r.Service == "route53" || r.Service == "cloudfront":
		out = xmlReply(wrap("ErrorResponse", detail))
	}
	out.status = refusal.status
	out.header.Set("X-Amzn-Errortype", refusal.code)
	return out
}

func jsonReply(value object) *reply {
	body, _ := json.Marshal(value) // it holds only what JSON can
	return &reply{http.StatusOK, http.Header{"Content-Type": {"application/x-amz-json-1.1"}}, body}
}

func xmlReply(root *element) *reply {
	return &reply{http.StatusOK, http.Header{"Content-Type": {"text/xml"}}, encodeXML(root)}
}

func encodeXML(root *element) []byte {
	body, _ := etree.NewDocumentWithRoot(root).WriteToBytes() // writing to memory cannot fail
	return body
}

func parseXML(body []byte) (*element, error) {
	doc := etree.NewDocument()
	if err := doc.ReadFromBytes(body); err != nil {
		return nil, err
	}
	if doc.Root() == nil {
		return nil, errors.New("the XML document is empty")
	}
	return doc.Root(), nil
}

// forwardThen forwards r and, if moto accepts it, calls record to bring our state into step.
func (c *Cloud) forwardThen(r *request, record func()) (*reply, error) {
	out, err := c.forward(r)
	if err == nil {
		record()
	}
	return out, err
}

// askXML forwards r and returns the root of moto's answer.
func (c *Cloud) askXML(r *request) (*element, error) {
	out, err := c.forward(r)
	if err != nil {
		return nil, err
	}
	return parseXML(out.body)
}

// editXML forwards r and, if moto accepts it, lets edit read and change the answer.
func (c *Cloud) editXML(r *request, edit func(root *element) error) (*reply, error) {
	out, err := c.forward(r)
	if err != nil {
		return nil, err
	}
	root, err := parseXML(out.body)
	if err != nil {
		return nil, err
	}
	err = edit(root)
	out.body = encodeXML(root)
	return out, err
}

// text returns the text at path under e, or "" if there is none.
func text(e *element, path string) string {
	if found := e.FindElement(path); found != nil {
		return found.Text()
	}
	return ""
}

// child returns e's child with the tag, which it adds if there is none.
func child(e *element, tag string) *element {
	if found := e.SelectElement(tag); found != nil {
		return found
	}
	return e.CreateElement(tag)
}

func wrap(tag string, e *element) *element {
	parent := etree.NewElement(tag)
	parent.AddChild(e)
	return parent
}

func setText(e *element, tag, value string) { child(e, tag).SetText(value) }

// editJSON forwards r with the given fields replaced and, if moto accepts it, lets edit read and change the answer.
func (c *Cloud) editJSON(r *request, replace object, edit func(out object)) (*reply, error) {
	var in, out object
	if err := json.Unmarshal(r.body, &in); err != nil || in == nil {
		return nil, refuse("SerializationException", "the request is not a JSON object")
	}
	maps.Copy(in, replace)
	r.body, _ = json.Marshal(in) // it came from JSON
	answer, err := c.forward(r)
	if err == nil {
		err = json.Unmarshal(answer.body, &out)
	}
	if err != nil {
		return nil, err
	}
	edit(out)
	return jsonReply(out), nil
}

func remove(e *element, tag string) {
	if found := e.SelectElement(tag); found != nil {
		e.RemoveChild(found)
	}
}

// refusedWith reports whether err is moto's XML refusal with the code.
func refusedWith(err error, code string) bool {
	refusal, ok := errors.AsType[*reply](err)
	return ok && bytes.Contains(refusal.body, []byte("<Code>"+code+"</Code>"))
}
