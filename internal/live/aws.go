package live

import (
	"cmp"
	"crypto/sha256"
	"net/http"
	"strings"
	"time"

	"github.com/aws/smithy-go/aws-http-auth/credentials"
	"github.com/aws/smithy-go/aws-http-auth/sigv4"

	"routerctl/plan"
)

// bedrockHosts is strict about the region: anyone may own a bucket at NAME.s3-REGION.amazonaws.com.
const bedrockHosts = `bedrock-runtime(-fips)?\.[a-z]{2,4}(-[a-z]+){1,2}-[0-9]+\.amazonaws\.com(\.cn)?`

// awsRegion is the connection's. Flink passes it on always, so AWS_REGION plays no part.
func awsRegion(connection *plan.Node) string {
	return cmp.Or(strings.TrimSpace(connection.Get("region").Str()), "us-east-1")
}

func bedrockURL(connection *plan.Node, getenv func(string) string) string {
	service, region := "bedrock-runtime", awsRegion(connection)
	if strings.EqualFold(getenv("AWS_USE_FIPS_ENDPOINT"), "true") {
		service += "-fips"
	}
	address := "https://" + service + "." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		address += ".cn"
	}
	return address
}

// awsSigner signs requests to Bedrock with Signature Version 4.
type awsSigner struct {
	credentials credentials.Credentials
	region      string
}

// awsSignerFor returns nil unless the environment holds an access key. No file,
// and no service of the machine, is asked for one.
func awsSignerFor(t *target, getenv func(string) string) *awsSigner {
	signer := &awsSigner{region: awsRegion(t.connection), credentials: credentials.Credentials{
		AccessKeyID:     strings.TrimSpace(getenv("AWS_ACCESS_KEY_ID")),
		SecretAccessKey: strings.TrimSpace(getenv("AWS_SECRET_ACCESS_KEY")),
		SessionToken:    strings.TrimSpace(getenv("AWS_SESSION_TOKEN")),
	}}
	if signer.credentials.AccessKeyID == "" || signer.credentials.SecretAccessKey == "" {
		return nil
	}
	if t.atOwnHost {
		signer.region = strings.Split(hostOf(t.url), ".")[1]
	}
	return signer
}

func (s *awsSigner) sign(request *http.Request, body []byte, at time.Time) error {
	hash := sha256.Sum256(body)
	return sigv4.New().SignRequest(&sigv4.SignRequestInput{
		Request: request, PayloadHash: hash[:], Credentials: s.credentials,
		Service: "bedrock", Region: s.region, Time: at,
	})
}

func (s *awsSigner) secrets() []string {
	if s == nil {
		return nil
	}
	return []string{s.credentials.AccessKeyID, s.credentials.SecretAccessKey, s.credentials.SessionToken}
}
