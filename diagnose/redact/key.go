package redact

import (
	"slices"
	"strings"
)

var (
	// secretStems mark a secret wherever they stand in a key, as in PGPASSWORD.
	secretStems = strings.Fields("password passwd passphrase passcode passwort secret credential apikey accesskey " +
		"privatekey authorization cookie userinfo")
	// secretWords mark one as a word of the key.
	secretWords = set("token pwd pswd psw pw signature sig creds otp totp jwt bearer sessionid jsessionid")
	// lastSecretWords mark one only at the key's end.
	lastSecretWords = set("pass storepass keypass auth pin salt sas pat ak sk")
	// secretKinds make a secret of "key", which in Flink is otherwise a column.
	secretKinds = set("api access private account shared auth ssl tls keystore encryption encrypt encrypted " +
		"decryption decrypt signing sign master license licence client app application session ssh hmac aes rsa " +
		"crypto cipher subscription storage service admin security sasl gpg pgp webhook")
	// aboutSecret ends the name of a setting that only describes a secret.
	aboutSecret = set("file path dir location url uri endpoint type provider providers class factory name enabled " +
		"required interval timeout ttl length size count mechanism method mode version algorithm backoff ratio ms " +
		"seconds lifetime expiry expiration source exception error")
	chineseKeys = []string{"密码", "口令", "密钥", "秘钥", "令牌"}
)

// isSecretKey reports whether a name says that its value is a secret, however
// it is spelled: DB_PASSWORD_PROD, secretKeyBase64, ssl.keystore.key.
func isSecretKey(name string) bool {
	const shortest, longest = 2, 200
	if len(name) < shortest {
		return false
	}
	words := wordsOf(behind(name, len(name), longest))
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	if aboutSecret[last] {
		return false
	}
	for i, word := range words {
		if secretWords[word] || strings.HasSuffix(word, "token") || strings.HasSuffix(word, "pwd") {
			return true
		}
		kind, isKey := strings.CutSuffix(word, "key")
		if isKey && (secretKinds[kind] || slices.ContainsFunc(words[max(i-2, 0):i], isSecretKind)) {
			return true
		}
	}
	joined := strings.Join(words, "")
	return lastSecretWords[last] ||
		slices.ContainsFunc(secretStems, func(stem string) bool { return strings.Contains(joined, stem) })
}

func isSecretKind(word string) bool { return secretKinds[word] }

// chineseKeyAt returns the length of the Chinese word for a secret at text[i], or 0.
func chineseKeyAt(text string, i int) int {
	for _, key := range chineseKeys {
		if strings.HasPrefix(text[i:], key) {
			return len(key)
		}
	}
	return 0
}
