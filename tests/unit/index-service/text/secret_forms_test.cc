// Each syntax in which a secret is recognised, beside ordinary text of the same look.
#include <absl/strings/escaping.h>
#include <gmock/gmock.h>

#include <random>
#include <string>

#include "tests/unit/index-service/text/secrets_fixture.h"

namespace remora::text::made_up {
namespace {

void ExpectPasswordGoes(std::initializer_list<const char*> frames) {
  for (const char* frame : frames) {
    for (const char* password : {"Plum7Tree42", "otter2031", "v9!Rk#m2Lp"})
      ExpectRedacted(frame, password, "password");
  }
}

void ExpectTokenGoes(std::initializer_list<const char*> frames) {
  for (const char* frame : frames) {
    for (const std::string& token : {Noise(36), Hex(32)}) ExpectRedacted(frame, token, "token");
  }
}

TEST(SecretFormsTest, FedToACommand) {
  ExpectPasswordGoes({"printf '§' | npx wrangler secret put SESSION",
                      "echo '§' | vercel env add DSN production", "sudo -S systemctl restart nginx <<< '§'",
                      "kubectl create secret generic db --from-literal=dsn=§"});
}

TEST(SecretFormsTest, NamesWithPrefixesAndSuffixes) {
  ExpectPasswordGoes({"REPLICA_PASSWORD_EU=§", "GRAFANA_PASS=§", "proxy_pw: §", "ldapBindPwd = '§'",
                      "passwordForReports: \"§\"", "PASSWORD2=§", "COUCH_AUTH=couch:§"});
  ExpectTokenGoes({"MAPS_API_KEY_IOS=§", "TOKEN_BILLING=§", "webhookSecretOld: §", "COOKIE_SALT=§",
                   "ADO_PAT=§", "https://example.test/geo?key=§&q=1"});
  ExpectKept({"PASSWORD_HASHER=argon2", "PASSWORD_RESET_URL=/reset2", "PASSWORD_STRATEGY=local",
              "API_KEY_HEADER=X-Key-2", "RENDER_PASS=gbuffer", "TOKEN_ID=" + Hex(32), "bypass=rule42x",
              "session_id=" + Hex(32), "key: " + Hex(32), "const THEME_KEY = 'ui-v3-theme2-dark1'"});
}

TEST(SecretFormsTest, OddValuesOfVariables) {
  for (const char* password : {"a1,b2Cd3e", "Süßholz77", "$andC4stle12", "NORTH_WING_1987", "q7(Zt4%mw",
                               "TopSecret", "wxyz qrst mnbv lkjh", "пароль2031"}) {
    ExpectRedacted("MAIL_PASSWORD=§\nMAIL_PORT=25", password, "password");
  }
  ExpectKept({"DB_PASSWORD=$dbPass", "DB_PASSWORD=YOUR_DB_PASSWORD", "connect(PASSWORD=settings.db_pw)",
              "connect(PASSWORD=read_pw(2))"});
}

TEST(SecretFormsTest, AssignmentsInManyLanguages) {
  ExpectPasswordGoes({R"(let password: &str = "§";)",
                      R"(val dbPassword: String? = "§")",
                      R"(var password string = "§")",
                      R"(char password[] = "§";)",
                      R"(string Password { get; set; } = "§";)",
                      R"(password <- "§")",
                      R"('password' => '§',)",
                      R"(password = b"§")",
                      R"(#define WIFI_PASSWORD "§")",
                      R"(ds.setPassword("§");)",
                      R"(ENV.fetch("PG_PASSWORD", "§"))",
                      R"(env.DB_PASSWORD ?? '§')",
                      R"(props.put("password", "§");)",
                      "${DB_PASSWORD:-§}",
                      "ENV ROOT_PASSWORD §",
                      "masterauth §",
                      "password: >-\n  §\n",
                      R"(HTTPBasicAuth("ann", "§"))",
                      R"(smtp.login(sender, '§'))",
                      R"(getConnection(url, "ann", "§"))"});
  ExpectKept({"password = digest_b64", "this.password = pwd2;", "api_key = keyV3",
              "signing_key: Secp256k1Key", "password: scrypt", R"(fields = ["password", "address2"])",
              R"("password": "Kennwort")", R"("password": "パスワード")",
              R"("newPassword": "Choose a new one")", "secret: ingress-tls-2031", "password: 12-128 chars",
              R"(type = shown ? "password" : "search")", "auth: saml2-gateway-v3",
              R"(ACCESS_TOKEN = "access_token")", R"(rename("DB_PASSWORD", "PG_PASSWORD"))"});
}

TEST(SecretFormsTest, PairsAndXml) {
  ExpectPasswordGoes({"- name: SMTP_PASSWORD\n  value: §\n", R"({"key": "adminPassword", "value": "§"})",
                      R"(<property name="jdbc.password" value="§"/>)",
                      "<wsse:Password Type=\"text\">§</wsse:Password>",
                      "<name>db.password</name>\n<value>§</value>", "<key>Password</key><string>§</string>",
                      "<password><![CDATA[§]]></password>", "ParameterKey=DBPassword,ParameterValue=§",
                      "variable \"db_password\" {\n  default = \"§\"\n}"});
  ExpectKept({"- name: SMTP_PASSWORD\n  valueFrom:\n    secretKeyRef:", "<password>${env.PW}</password>",
              R"(<string name="password">Password</string>)", "login <user> <password> host42x",
              R"(<label for="password">Passwort</label>)"});
}

TEST(SecretFormsTest, ArgumentsOfPrograms) {
  ExpectPasswordGoes(
      {"podman login quay.example.test -u ci -p §", "az login --service-principal \\\n  -p § -t x",
       "mongosh shop -u ann -p '§'", "sqlcmd -S db -U sa -P §", "ldapsearch -x -D cn=ann -w §",
       "mariadb-dump shop -p§", "7z a -p§ out.7z", "keytool -list -storepass §",
       "openssl pkcs12 -export -passout pass:§", "smbclient //nas/x -U ann%§", "echo § | sudo -S ls",
       "htpasswd -bc users ann §", "rabbitmqctl add_user ann §", "expdp hr/§@xe",
       "ConvertTo-SecureString '§' -AsPlainText", "http -a ann:§ example.test"});
  ExpectKept({"docker run --name mongo -p 27017:27017 mongo", "mysql -u root -p shop",
              "find /srv/mysql -print", "docker exec mongo mkdir -p backups",
              "docker login -u ci -p $REGISTRY_PW", "ssh login -p 2222"});
}

TEST(SecretFormsTest, ConnectionStringsAndFiles) {
  ExpectPasswordGoes({"ann:§@unix(/run/db.sock)/shop", "jdbc:oracle:thin:hr/§@db:1521/xe", "*:5432:*:ann:§",
                      "machine git.example.test\n  login ann\n  password §",
                      "smtp://ann@example.test:§@mail:587"});
  ExpectTokenGoes({"https://§@errors.example.test/12", "Cookie: lang=en; shop_visit=§; tz=UTC",
                   "curl -b 'JSESSIONID=§' localhost"});
  ExpectKept({"Cookie: lang=en; consent=2031-01-05", "2001:4860:abcd:ef01:2345:6789",
              "main.go:1204:vet:copy:locks"});
  ExpectRedacted("seed phrase: §.",
                 "apple river tunnel orbit candy velvet maple rocket ladder pencil ocean tiger",
                 "private_key");
}

TEST(SecretFormsTest, Base64OfASecret) {
  const std::string key = Armour("BEGIN", "EC ") + "\n" + Noise(64) + "\n" + Armour("END", "EC ");
  ExpectRedacted("blob: §\n", absl::Base64Escape(key), "private_key");
  ExpectRedacted("blob: §\n", absl::Base64Escape(R"({"pem": ")" + key + "\"}"), "private_key");
  for (const std::string scheme : {"amqp", "redis", "mysql2"})
    ExpectRedacted("it is § now", absl::Base64Escape(scheme + "://ann:otter2031@host/x"), "password");
  ExpectKept({absl::Base64Escape("-----BEGIN CERTIFICATE-----\n" + Noise(64)),
              absl::Base64Escape("https://example.test/a/long/path")});
}

TEST(SecretFormsTest, KubernetesSecretData) {
  const std::string value = absl::Base64Escape("any words");
  for (const char* frame : {"kind: Secret\nmetadata:\n  name: shop\ndata:\n  greeting: §\ntype: Opaque",
                            "apiVersion: v1\ndata:\n  greeting: §\nkind: Secret\n",
                            R"({"data": {"greeting": "§"}, "kind": "Secret"})"}) {
    ExpectRedacted(frame, value, "password");
  }
  ExpectKept({"kind: Secret\n---\nkind: ConfigMap\ndata:\n  greeting: " + value,
              "kind: Secret\ndata:\n  greeting: {{ .Values.greeting | b64enc }}"});
}

TEST(SecretFormsTest, Sentences) {
  ExpectPasswordGoes({"pw for the office router is §",
                      "sign in with password § please",
                      "the admin pass is §",
                      "The password has been changed to §.",
                      "I reset the password to `§`",
                      "Password (prod): §",
                      "try root / §",
                      "net use Z: /user:ann §",
                      "login: ann/§",
                      "the new password:\n\n§",
                      "Das WLAN-Passwort lautet §",
                      "Das Kennwort für den Server ist §.",
                      "le mot de passe de la base est « § »",
                      "la contraseña del servidor es §",
                      "a senha é §",
                      "la password è §",
                      "het wachtwoord is §",
                      "hasło to jest §",
                      "Пароль от базы: §",
                      "パスワードを§に変更した",
                      "数据库密码改为§，谢谢",
                      "비밀번호는 §입니다"});
  ExpectTokenGoes({"take this token § and retry", "my key for the sandbox is §", "Secret Key [old]: §",
                   "APIキーは§です", "der Schlüssel ist §"});
  ExpectKept({"the password is 100000 iterations of PBKDF2", "Das Passwort ist abgelaufen.",
              "send the password to user42",
              "hide the password for guests [#81](https://example.test/Pull/81)",
              "the password is argon2id-hashed", "the next pass is mem2reg", "the cache key is " + Hex(32),
              "the key is " + Hex(40), "the public key is " + Noise(44), "see admin / settings",
              "the password for the db is in vault2", "password reset fails on iOS17"});
}

TEST(SecretFormsTest, APasswordBeforeItsNounOrOnALaterLine) {
  ExpectPasswordGoes({"use § as the password", "enter `§` for the admin password", "try § as password",
                      "the password is\n\n§", "The password for the NAS is\r\n§\r\n",
                      "my password is\n```\n§\n```", "I changed the password to\n\n§",
                      "das Passwort lautet\n> §"});
  for (const char* frame : {"nimm § als Passwort", "utilise § comme mot de passe", "用§作为密码"})
    ExpectRedacted(frame, "Plum7Tree42", "password");
  ExpectKept({"use argon2id for the password", "use new_pw2 as the password", "use $DB_PW as the password",
              "the password is\nchecked by the server"});
}

TEST(SecretFormsTest, ALoginWithNoScheme) {
  ExpectPasswordGoes({"connect to app:§@pg.internal", "DSN=app:§@10.0.0.7/shop", "`app:§@orders-db`"});
  ExpectRedacted("scp ann:§@files.example.com", "Plum7Tree42", "password");
  ExpectKept({"mailto:Ann2031x@example.com", "user:ann2031@example.com", "node:Alpine3x18@sha256:" + Hex(64),
              "npm:Left4Pad22@1.3.0", "app:$PASSWORD@pg.internal", "com.example:widgets2@aar",
              "FUNC:_ZN3geo5PointC1Ev@@GEO_1.2", "2031-04-05:A1B2c3d4e5@lists.example.com"});
}

TEST(SecretFormsTest, ColumnsOfTables) {
  ExpectPasswordGoes({"| User | Password |\n|---|---|\n| ann | § |\n| bob | n/a |",
                      "| **DB password** | Host |\n|:--|--:|\n| | a1 |\n| `§` | db2031x |",
                      " login | passwd\n-------+-------\n ann   | §\n(1 row)",
                      "| Name | Passwort |\r\n|-|-|\r\n| ann | § |", "user,password,role\nann,§,admin",
                      "user\tpassword\nann\t§"});
  ExpectTokenGoes({"| Service | API key |\n| --- | --- |\n| maps | § |"});
  EXPECT_EQ(Cleaned("|Old password|New password|\n|-|-|\n|otter2031|heron2032|\n|Plum7Tree42|v9!Rk#m2Lp|"),
            "|Old password|New password|\n|-|-|\n|[redacted]|[redacted]|\n|[redacted]|[redacted]|");
  ExpectKept({"| Mode | Password |\n|---|---|\n| sso | required |\n| basic | argon2id |",
              "| User | Password |\n|---|---|\n| ann | $ANN_PW |\n\n| a | build2031 |",
              "f(user, password,\n  host1, other2031,"});
}

TEST(SecretFormsTest, PlacesWhereOnlyAClearPasswordCounts) {
  for (const char* frame : {"try root:§ there", "§ is the new password", "| Password | § |"}) {
    ExpectRedacted(frame, "Plum7Tree42", "password");
    ExpectKept({absl::StrReplaceAll(frame, {{"§", "column12"}})});
  }
}

TEST(SecretFormsTest, HeadersOfCLibrariesAndTestOutputStay) {
  ExpectKept({"#define TYPE_SECRET_KEY 0x00000007UL", "#define OID_userPassword OID_attr,35L",
              "((db_user_pwd *)LIST_at(list2, i))", "the node identified by 'label'",
              "&quot;Password is wrong.&quot;", "password.encode('cp1252')",
              "--- PASS: TestRetry3Times (0.01s)", R"("password": "string?")",
              "exports.V5Auth = exports.Proto4Reply"});
}

TEST(SecretFormsTest, MoreVendors) {
  for (const std::string& token :
       {"glagent-" + Noise(50), "dp.pt." + Noise(43), "dapi" + Hex(32), "PMAK-" + Hex(24) + "-" + Hex(34),
        "ATATT3" + Noise(180) + "=", "pscale_pw_" + Noise(43), "sha256~" + Noise(43), "EAAC" + Noise(120),
        Noise(14) + ".atlasv1." + Noise(67), "abc8Q~" + Noise(34), Hex(32) + "-us14", "hvb." + Noise(140)}) {
    ExpectRedacted("try § now", token, "token");
  }
  ExpectKept({"github_pat_from_the_environment_file", "rubygems_version_requirement", "region eu1-us2"});
}

TEST(SecretFormsTest, TheDashboardsTokenHoweverItLooks) {
  for (const char* frame : {"http://127.0.0.1:7/#token=§", "[open](http://127.0.0.1:7/#token=§)",
                            "**http://127.0.0.1:7/#token=§**", "<http://127.0.0.1:7/#token=§>."}) {
    for (const std::string& token : {std::string(32, 'a'), std::string(64, '1'), Hex(32)})
      ExpectRedacted(frame, token, "token");
  }
}

TEST(SecretFormsTest, NearlyEveryRandomValueLooksRandom) {
  const std::string small = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::mt19937 random(1);
  for (const std::string& alphabet :
       {small, small + "ABCDEFGHIJKLMNOPQRSTUVWXYZ", small.substr(26) + "abcdef"}) {
    int kept = 0;
    for (int round = 0; round < 500; ++round) {
      std::string text = "token: ";
      for (int i = 0; i < 32; ++i) text += alphabet[random() % alphabet.size()];
      kept += Cleaned(text) == text ? 1 : 0;
    }
    EXPECT_LE(kept, 2) << alphabet;
  }
}

}  // namespace
}  // namespace remora::text::made_up
