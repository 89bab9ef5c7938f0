package localaws

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/beevik/etree"
)

// NewCloud returns an empty cloud. It is cheap, and clouds can be used in parallel.
func (s *Server) NewCloud() (*Cloud, error) {
	c := &Cloud{
		server:         s,
		accounts:       map[string]Account{},
		toMadeUp:       renames{},
		toLiteral:      renames{},
		externalCNAMEs: map[string]string{},
		certificates:   map[string]*certificate{},
		gaps:           map[gapKey]bool{},
		listeners:      map[string]*listener{},
		distributions:  map[string]*element{},
		published:      map[string]int{},
		deregistered:   map[string]bool{},
		credits:        map[string]string{},
		settings:       map[string]settings{},
		primaryIPv6:    map[string]bool{},
		adopted:        map[string]bool{},
		queues:         map[string]map[string]string{},
		unencrypted:    map[string]bool{},
		templates:      map[[2]string]url.Values{},
		scalingGroups:  map[string]scalingGroup{},
		targets:        map[string]targetFacts{},
		agents:         map[string]*agent{},
	}
	c.Account, c.SecondAccount = c.newAccount(), c.newAccount()
	var err error
	if c.proxy, c.URL, err = Serve(c.handle); err != nil {
		return nil, fmt.Errorf("starting the local AWS: %w", err)
	}
	return c, nil
}

// Close stops the cloud's endpoint and drops the calls that are held.
func (c *Cloud) Close() {
	_ = c.proxy.Close()
	c.faults.dropAll()
}

// behaviours are by service, as named in a request's signature, and then by action.
var behaviours = map[string]map[string]behaviour{
	"acm":                  acmBehaviours,
	"acm-pca":              authorityBehaviours,
	"autoscaling":          autoScalingBehaviours,
	"cloudfront":           cloudFrontBehaviours,
	"dlm":                  dlmBehaviours,
	"dynamodb":             dynamoDBBehaviours,
	"ec2":                  ec2Behaviours,
	"elasticloadbalancing": elbBehaviours,
	"iam":                  iamBehaviours,
	"route53":              route53Behaviours,
	"sqs":                  sqsBehaviours,
	"ssm":                  ssmBehaviours,
	"sts":                  stsBehaviours,
}

func (c *Cloud) handle(w http.ResponseWriter, in *http.Request) {
	// moto's own API could reset every cloud at once.
	if strings.HasPrefix(in.URL.Path, "/moto-api") {
		http.NotFound(w, in)
		return
	}
	r, err := c.readRequest(in)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.answer(r).write(w)
}

func (c *Cloud) readRequest(in *http.Request) (*request, error) {
	body, err := io.ReadAll(in.Body)
	if err != nil {
		return nil, err
	}
	r := &request{in: in, body: body}
	r.Account, r.Text = c.Account.ID, in.URL.Path+" "+string(body[:min(len(body), 80<<10)])
	if m := credential.FindStringSubmatch(in.Header.Get("Authorization")); m != nil {
		r.Account, r.Region, r.Service = c.accountOfKey(m[1]).ID, m[2], m[3]
	}
	switch target := in.Header.Get("X-Amz-Target"); {
	case target != "":
		r.Action = target[strings.LastIndex(target, ".")+1:]
	case in.URL.Path == "/" && in.Header.Get("Content-Encoding") == "" && r.isForm():
		if r.form, err = url.ParseQuery(string(body)); err != nil {
			return nil, err
		}
		r.Action, r.Form = r.form.Get("Action"), string(body)
	case in.Header.Get("Smithy-Protocol") != "":
		_, r.Action, _ = strings.Cut(in.URL.Path, "/operation/")
	case r.Service == "dlm":
		r.Action, r.resource = restAction(dlmRoutes, in.Method+" "+in.URL.Path)
	default:
		r.Action, r.resource = restAction(restActions, in.Method+" "+in.URL.Path)
	}
	return r, nil
}

func (c *Cloud) answer(r *request) *reply {
	if err := c.faults.admit(r.Call); err != nil {
		return r.errorReply(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	aliased := len(c.toMadeUp) > 0 && r.takesAliases()
	if aliased {
		r.rename(c.toMadeUp)
	}
	var out *reply
	err := attempt(func() { out = c.dispatch(r) })
	if err = cmp.Or(c.cutPolling(r), c.cutRetry(r, err)); err != nil {
		out = r.errorReply(err)
	}
	if aliased {
		out.body = []byte(c.toLiteral.apply(string(out.body)))
	}
	return out
}

func (c *Cloud) dispatch(r *request) *reply {
	if behave := behaviours[r.Service][r.Action]; behave != nil {
		if err := r.parseBody(); err != nil {
			refuse("SerializationException", "%v", err)
		}
		defer c.checkCertificates() // the call may have changed a record, or what uses a certificate
		return behave(c, r)
	}
	if r.speaksCBOR() {
		return c.forwardCBOR(r)
	}
	if r.fromBackend() {
		return c.forwardForBackend(r)
	}
	return c.forward(r)
}

// s3ControlPath starts the calls of S3 Control, which signs as S3 does.
const s3ControlPath = "/v20180820/"

func (r *request) errorReply(err error) *reply {
	if motos, ok := errors.AsType[motoError](err); ok {
		return motos.reply
	}
	refusal, ok := errors.AsType[*apiError](err)
	if !ok {
		refusal = badRequest("LocalAWSFailure", "%s %s: %v", r.Service, r.Action, err)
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

// credential picks access key, region and service from a signature. Signatures are not verified.
var credential = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/([^/]+)/`)

// restActions names the calls of the services that put no action in a request. No two match one route.
var restActions = map[string]*regexp.Regexp{
	"CreateHostedZone":         regexp.MustCompile(`^POST /2013-04-01/hostedzone/?$`),
	"ListHostedZones":          regexp.MustCompile(`^GET /2013-04-01/hostedzone/?$`),
	"GetHostedZone":            regexp.MustCompile(`^GET /2013-04-01/hostedzone/([^/]+)$`),
	"ListTagsForResource":      regexp.MustCompile(`^GET /2013-04-01/tags/hostedzone/([^/]+)$`),
	"DeleteHostedZone":         regexp.MustCompile(`^DELETE /2013-04-01/hostedzone/([^/]+)$`),
	"ChangeResourceRecordSets": regexp.MustCompile(`^POST /2013-04-01/hostedzone/([^/]+)/rrset/?$`),
	"ListResourceRecordSets":   regexp.MustCompile(`^GET /2013-04-01/hostedzone/([^/]+)/rrset/?$`),
	"GetChange":                regexp.MustCompile(`^GET /2013-04-01/change/([^/]+)$`),
	"CreateDistribution":       regexp.MustCompile(`^POST /2020-05-31/distribution/?$`),
	"GetDistribution":          regexp.MustCompile(`^GET /2020-05-31/distribution/([^/]+)$`),
	"UpdateDistribution":       regexp.MustCompile(`^PUT /2020-05-31/distribution/([^/]+)/config$`),
	"DeleteDistribution":       regexp.MustCompile(`^DELETE /2020-05-31/distribution/([^/]+)$`),
}

// dlmRoutes are apart from restActions, since other services have the same paths.
var dlmRoutes = map[string]*regexp.Regexp{
	"CreateLifecyclePolicy": regexp.MustCompile(`^POST /policies/?$`),
	"GetLifecyclePolicies":  regexp.MustCompile(`^GET /policies/?$`),
	"GetLifecyclePolicy":    regexp.MustCompile(`^GET /policies/([^/]+)/?$`),
	"UpdateLifecyclePolicy": regexp.MustCompile(`^PATCH /policies/([^/]+)/?$`),
	"DeleteLifecyclePolicy": regexp.MustCompile(`^DELETE /policies/([^/]+)/?$`),
	"ListTagsForResource":   regexp.MustCompile(`^GET /tags/.*/([^/]+)$`),
	"TagResource":           regexp.MustCompile(`^POST /tags/.*/([^/]+)$`),
	"UntagResource":         regexp.MustCompile(`^DELETE /tags/.*/([^/]+)$`),
}

func restAction(routes map[string]*regexp.Regexp, route string) (action, resource string) {
	for action, pattern := range routes {
		if m := pattern.FindStringSubmatch(route); m != nil {
			return action, strings.Join(m[1:], "")
		}
	}
	return route, ""
}
