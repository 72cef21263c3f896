"""The vocabulary that the rules share. All lower case."""

from gitmem.secrets.page import word_set

# What a label calls its value. "login" words only suggest that a password is near.
LABELS = {
    "password": word_set("""
        password passwords passwd passphrase passcode pass pw pwd psk pword passw
        requirepass masterauth storepass keypass sshpass rootpw bindpw dbpass pgpass
        passwort kennwort wachtwoord contraseña contrasena clave senha passe mdp lösenord
        passord adgangskode kodeord salasana hasło haslo heslo jelszó jelszava şifre şifresi
        şifrem sifre parola parolă parolası lozinka geslo sandi khẩu contrasenya nenosiri
        пароль паролем пароля парола κωδικός סיסמה סיסמא المرور السر رمز पासवर्ड รหัสผ่าน 密码
        密碼 口令 パスワード パスフレーズ 비밀번호 비번 암호 пасс
        пароли паролі паролю лозинка 授权码 패스워드 パスコード 合言葉
        পাসওয়ার্ড கடவுச்சொல் گذرواژه پسورد باسورد باسوورد pswd passwrd pasword
        paswoord passwörter contraseñas senhas hasła parool slaptažodis lykilorð laluan
        contra passordet salasanani salasanan sandinya passwordnya adgangskoden kodeordet
        hesla rcon hasłem heslem jelszavam jelszót lozinku lozinkom κωδικος κωδικό passowrd
    """),
    "pin": word_set("""
        pin pincode puk cvv cvc otp code codes combination combo geheimzahl código codice
        kod kode pinkod pinkode toegangscode zugangscode türcode digicode keypad lockbox
        padlock keysafe disarm пин код 暗証番号 验证码 驗證碼 認証コード 確認コード 인증번호
    """),
    "secret": word_set("""
        salt secret secrets secreto secreta secrète segredo segreto geheimnis sekret секрет
        シークレット 시크릿
    """),
    "token": word_set("""
        token tokens apikey auth authorization bearer credential pat jwt sessionid sessid
        sid jsessionid phpsessid totp hmac session signature appid community jeton токен 令牌
        トークン 토큰 密钥 秘钥 密鑰 金鑰 apiキー oauth
        privkey 私钥 加签 秘密鍵 인증키 توكن טוקן टोकन โทเค็น
    """),
    "key": word_set("""
        key keys sig schlüssel clé chave chiave llave sleutel klucz nyckel anahtar anahtarı
        ключ キー 키 مفتاح pk sk nøkkel nøgle avain kulcs klíč cheie kunci κλειδί מפתח คีย์ api
    """),
    "login": word_set("""
        opens master recovery bitlocker luks login logins creds credentials zugangsdaten
        identifiants credenciales credenciais credenziali логин 账号 sign signed log logged
        unlock unlocks decrypt decrypts encrypted user username usuario utilisateur benutzer
        account admin root ssh sudo wifi wlan ssid
    """),
    "seed-phrase": word_set("seed mnemonic phrase words wallet semilla 助记词 фраза"),
}

# Also everyday words, so they count only where a value follows at once.
AMBIGUOUS = word_set("""
    salt pass pwd passe clave parola sid pat sig auth tokens keys appid community session
    signature contra pk sk пасс oauth api
""")
# A label is none straight after one of these words.
HARMLESS_AFTER = {
    "pass": "first second third last next compiler",
    "pin": "led gpio postal data clock",
    "words": "stop reserved common new banned key",
}
# These count only beside one of CODE_QUALIFIERS.
CODES = word_set("code codes combination combo código codice код kod kode")

# These also count inside a longer name: PGPASSWORD, clientSecret, WLAN-Passwort.
STEMS = ("pass", "pw", "key", "token", "secret", "pin", "code", "wachtwoord")

# May follow a label within a name: API_KEY_PROD. Any other ending names something else.
NAME_ENDINGS = word_set("""
    prod production live dev staging stage test old new current value base plain plaintext
    primary secondary admin root hex b raw str string data confirmation confirm v
""")

# Make "key" a credential, and "code" a PIN.
KEY_QUALIFIERS = word_set("""
    api access secret private priv auth app application master admin license licence signing
    encryption enc account subscription client consumer service role shared preshared
    session recovery activation product deploy write server wifi wpa ssh aes hmac jwt
    webhook integration ingest routing unseal storage stream setup fa totp mfa wireless
    network wep wlan security pass isakmp
""")
# Make a key or a code a password.
WIFI = word_set("wifi fi wpa wep wlan wireless")
CODE_QUALIFIERS = word_set("""
    door gate alarm garage safe lock lockbox keypad entry access security unlock backup
    recovery pin pass fa mfa verification building padlock locker voicemail box wifi front
    apartment flat office bike sim card phone porte puerta portal alarme alarma entrée
    keysafe shed lift elevator cabinet suitcase intercom coffre cadenas portail
    schlüsselkasten schloss tür haustür tresor alarmanlage cofre portão porta candado fuerte
    cancello allarme cassaforte deur kluis drzwi bramy domofonu dörren двери домофона сейфа
    подъезда замка login sms otp onetime authentication authenticator texted secret verificación
    verificação vérification verifica verificatie bestätigung sicherheit anmelde handy
    подтверждения
""")

# These are so common that they count only next to "code".
VAGUE_QUALIFIERS = word_set("""
    phone card office box front access security entry pass verification login
    authentication secret handy
""")
OTHER_CODES = word_set("zip area postal post error status exit promo discount country dress sort")

# Say that a token, key or random string is no credential.
PUBLIC = word_set("""
    id ids uid uuid guid ulid cid hash hashes digest checksum sha md integrity fingerprint
    etag commit revision nonce cursor page next continuation sync idempotency cache public
    pub pubkey publickey publishable site sitekey host primary foreign sort partition object
    dedup trace request address addr signature base ssh rsa ed nistp salt txid tx
    transaction verification dkim thumbprint serial build encoded decode decodes cert
    certificate csrf xsrf folder file doc document sheet spreadsheet video playlist blob
    boundary lookup row issue wallet btc eth solana contract identifier recv gpg pgp kms
    partitioning shard map dict redis peer
""")

# Make a password of a made-up word in the same passage: these anywhere, the parts inside words.
PASSWORD_WORDS = LABELS["password"] - (AMBIGUOUS - {"passe", "clave", "parola"}) - {"رمز"}
PASSWORD_PARTS = ("passw", "kennw", "shared key", *(w for w in PASSWORD_WORDS if not w.isascii()))
# These do so only where the sentence leads up to the word.
SIGNING_IN = word_set("""
    login logins logon signin creds credentials username user account unlock unlocks
    unlocked locked opens decrypt encrypted protected unprotect nickserv authenticate wifi
    wlan ssid vpn rdp sudo admin keystore pfx pdo anmelden anmeldung einloggen zugang
    zugangsdaten benutzer connexion connecte connecter identifiant identifiants compte
    usuario usuário entrar entro cuenta conta acceso acesso accesso utente inloggen логин
    вход войти доступ доступы
""")
# The next word is the name of a thing or a person.
NAMES_A_THING = word_set("""
    user username name named called ssid network host hostname server model version branch
    class import from for on in at of by id device project file folder table sheet database
    db repo tag build release ticket promo coupon or vs the my a an our wifi account field
    button für auf der die mein para pour sur voor для benutzer usuario utilisateur
""")

# Stand between a label and its value.
LINKS = word_set("""
    is was are it's its to now be as use try : = - – — → -> => ist lautet war auf es era est
    c'est é è är er on jest je adalah là это теперь هي هو 是 为 為 は 는 은 's ’s privée privada
    api апи says enter היא הוא है
""")

COPULAS = word_set("is ist lautet es est é è")

# Sentences have these; passphrases and seed phrases hardly do.
FUNCTION_WORDS = word_set("""
    a an the and or but if of in on at to for from with by as is are was were be been being
    not no it its this these those that which who what when where how why you your we our
    they their he she his her i has have had do does did can cannot could should would will
    must may during while after then without through using so than too very only also still
    just same into via per any each some der die das und ist nicht ein eine zu im mit von
    für muss wird el la los las de del en es y que por un una le les du des et est pas dans
    il di non o os da em não het een niet van
""")

# What is said about a password, or written where one would go.
ORDINARY = word_set("""
    none null nil true false yes no on off undefined empty blank unset set default optional
    str string text bytes int integer number bool boolean any object char varchar unknown
    never input value data field env environment prompt ask stdin file vault keychain
    keyring wrong right correct incorrect invalid valid weak strong short long bad good fine
    ok okay safe unsafe secure insecure simple complex easy hard old new same different
    random unique hidden shown known given written sent kept lost stolen forgotten broken
    taken chosen gone reset here there below above elsewhere somewhere now again later today
    tomorrow first next mandatory necessary temporary public private plain plaintext
    cleartext clear case ready present absent enough important irrelevant correctly stale
    dead live fake dummy test testing admin root user username guest postgres mysql redis
    foo bar baz foobar abc xyz todo tbd n/a self this it that what something nothing
    anything whatever one mine yours bcrypt scrypt argon hash auto manual always read write
    inherit include omit error help see use check get add fix support minimum maximum min
    max generate leave enter thanks sorry nope maybe expire match change rotate exist
    nonsense forever mismatch falsch abgelaufen richtig sicher unsicher schwach geheim
    erforderlich ungültig korrekt incorrecta correcta segura débil obligatoria necesaria
    obligatoire faible expiré invalide incorreta errada obrigatória sbagliata scaduta
    obbligatoria lowercase manager policy recovery strength length rules storage expiry
    history login uppercase numeric alphanumeric terrible awful garbage useless obvious
    overkill
""")

# Technical names that look like passwords; compared without their digits.
TECHNICAL = word_set("""
    sha md argon argonid argoni pbkdf base utf oauth aes rsa ed x p tls tlsv ssl http ipv
    wpa win windows office iphone python py ec s k ks in pkcs fido uf hs rs es ps nist input
    arg val zip chrome android ios blake blakeb rfc cve iso int uint float auth log ubuntu
    debian node postgres mysql sqlite ext crc chacha poly secpk nistp curve keepass gpt v fa
    rc des ntlmv snmpv php java vue web route fips soc db
""")

# Parts of the names that programs and machines are given.
CODE_NOUNS = word_set("""
    error exception timeout form card button box text test user users server client service
    component page view controller handler table release class feature config data file
    laptop desktop build version model request response input field array list migration
    manager provider hasher encoder bytes screen dialog module plugin node host cluster bug
    issue ticket order invoice
""")

# Participles and adjectives, as in "the password is outdated".
STATE_ENDINGS = (
    "ed", "ing", "able", "ible", "ive", "ly", "al", "ent", "ion", "ous", "ary", "less",
    "ado", "ada", "ido", "ida", "ato", "ata", "é", "ée", "ig", "lich", "ert", "sen", "ten", "ren",
)  # fmt: skip

PLACEHOLDER_PARTS = (
    "xxxx", "***", "...", "…", "••", "your", "example", "placeholder", "changeme", "change-me",
    "change_me", "replace", "redacted", "dummy", "-here", "_here", "insert", "00000000",
    "sample", "fake",
)  # fmt: skip
