BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE balances (
	user_id TEXT NOT NULL, 
	available INTEGER NOT NULL, 
	locked INTEGER NOT NULL, 
	seq INTEGER NOT NULL, 
	PRIMARY KEY (user_id)
);
INSERT INTO "balances" VALUES('ann',9440001,360000,7);
INSERT INTO "balances" VALUES('bob',9793281,0,4);
INSERT INTO "balances" VALUES('(fees)',6720,0,1);
CREATE TABLE candles (
	market TEXT NOT NULL, 
	length_ms INTEGER NOT NULL, 
	start_ms INTEGER NOT NULL, 
	open INTEGER NOT NULL, 
	high INTEGER NOT NULL, 
	low INTEGER NOT NULL, 
	close INTEGER NOT NULL, 
	volume INTEGER NOT NULL, 
	PRIMARY KEY (market, length_ms, start_ms)
);
INSERT INTO "candles" VALUES('done',60000,1798885980000,6000,6000,6000,6000,10);
INSERT INTO "candles" VALUES('done',3600000,1798884000000,6000,6000,6000,6000,10);
INSERT INTO "candles" VALUES('done',86400000,1798848000000,6000,6000,6000,6000,10);
INSERT INTO "candles" VALUES('rain',60000,1798885980000,60000,60000,60000,60000,4);
INSERT INTO "candles" VALUES('rain',3600000,1798884000000,60000,60000,60000,60000,4);
INSERT INTO "candles" VALUES('rain',86400000,1798848000000,60000,60000,60000,60000,4);
CREATE TABLE cursors (
	step TEXT NOT NULL, 
	history TEXT, 
	seq INTEGER NOT NULL, 
	time_ms INTEGER NOT NULL, 
	last_order_id INTEGER NOT NULL, 
	last_event_id INTEGER NOT NULL, 
	deposited INTEGER NOT NULL, 
	withdrawn INTEGER NOT NULL, 
	rows INTEGER NOT NULL, 
	PRIMARY KEY (step)
);
INSERT INTO "cursors" VALUES('trades','8b3412ec16fd05c1',11,1798885987233,5,6,20000002,0,56);
INSERT INTO "cursors" VALUES('candles','8b3412ec16fd05c1',11,1798885987233,5,6,20000002,0,56);
INSERT INTO "cursors" VALUES('orders','8b3412ec16fd05c1',11,1798885987233,5,6,20000002,0,56);
CREATE TABLE keys (
	id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	label TEXT NOT NULL, 
	created_ms INTEGER NOT NULL, 
	expires_ms INTEGER, 
	revoked BOOLEAN NOT NULL, 
	version INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (digest)
);
INSERT INTO "keys" VALUES(1,'7d4d86c940f4199e7b7f15a79168a0349228431ea112352c2e44c7b3a103400f','ann','full','first key',1798885987019,NULL,0,1);
INSERT INTO "keys" VALUES(2,'f982309426ea8f8eb3371bbb86993901c5daa223a1881df489ec900235f3512b','bob','full','first key',1798885987199,NULL,0,1);
CREATE TABLE market_stats (
	market TEXT NOT NULL, 
	best_bid INTEGER, 
	best_ask INTEGER, 
	last_price INTEGER, 
	volume INTEGER NOT NULL, 
	open_interest INTEGER NOT NULL, 
	order_count INTEGER NOT NULL, 
	trade_count INTEGER NOT NULL, 
	fees INTEGER NOT NULL, 
	depth_seq INTEGER NOT NULL, 
	ticker_seq INTEGER NOT NULL, 
	PRIMARY KEY (market)
);
INSERT INTO "market_stats" VALUES('rain',60000,90000,60000,4,4,3,1,6720,3,4);
INSERT INTO "market_stats" VALUES('done',NULL,NULL,6000,10,0,2,1,0,2,4);
CREATE TABLE markets (
	id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	description TEXT NOT NULL, 
	resolution_source TEXT NOT NULL, 
	payout INTEGER NOT NULL, 
	tick INTEGER NOT NULL, 
	fee_rate INTEGER NOT NULL, 
	opens_ms INTEGER, 
	closes_ms INTEGER, 
	created_ms INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	outcome TEXT, 
	yes_value INTEGER, 
	settled_ms INTEGER, 
	seq INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "markets" VALUES('rain',1,'Will it?','Ünï ☂','',100000,1000,70000,NULL,7226582400000,1798885986747,'open',NULL,NULL,NULL,1);
INSERT INTO "markets" VALUES('done',2,'Will it?','','',10000,100,0,NULL,NULL,1798885986760,'settled','yes',10000,1798885987223,3);
CREATE TABLE movements (
	id INTEGER NOT NULL, 
	time_ms INTEGER NOT NULL, 
	user_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	amount INTEGER NOT NULL, 
	available_after INTEGER NOT NULL, 
	market TEXT, 
	quantity INTEGER, 
	txn_id TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "movements" VALUES(1,1798885987036,'ann','deposit',10000001,10000001,NULL,NULL,'ann-1');
INSERT INTO "movements" VALUES(2,1798885987206,'bob','deposit',10000001,10000001,NULL,NULL,'bob-1');
INSERT INTO "movements" VALUES(4,1798885987223,'ann','payout',100000,10040001,'done',10,NULL);
INSERT INTO "movements" VALUES(5,1798885987223,'bob','payout',0,9960001,'done',10,NULL);
CREATE TABLE operator_actions (
	time_ms INTEGER NOT NULL, 
	operator TEXT NOT NULL, 
	type TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	id INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "operator_actions" VALUES(1798885986747,'(operator)','CREATE_MARKET','{"market":"rain","title":"Will it?","description":"Ünï ☂","fee_rate":0.07,"closes_ms":7226582400000}',1);
INSERT INTO "operator_actions" VALUES(1798885986760,'(operator)','CREATE_MARKET','{"market":"done","title":"Will it?","payout":"1","tick":"0.01"}',2);
INSERT INTO "operator_actions" VALUES(1798885987016,'(operator)','CREATE_USER','{"user_id":"ann","role":"trader"}',3);
INSERT INTO "operator_actions" VALUES(1798885987020,'(operator)','CREATE_KEY','{"user_id":"ann","key_id":"1","kind":"full"}',4);
INSERT INTO "operator_actions" VALUES(1798885987036,'(operator)','ON_RAMP','{"user_id":"ann","amount":"1000.0001","txn_id":"ann-1"}',5);
INSERT INTO "operator_actions" VALUES(1798885987199,'(operator)','CREATE_USER','{"user_id":"bob","role":"trader"}',6);
INSERT INTO "operator_actions" VALUES(1798885987200,'(operator)','CREATE_KEY','{"user_id":"bob","key_id":"2","kind":"full"}',7);
INSERT INTO "operator_actions" VALUES(1798885987206,'(operator)','ON_RAMP','{"user_id":"bob","amount":"1000.0001","txn_id":"bob-1"}',8);
INSERT INTO "operator_actions" VALUES(1798885987210,'(operator)','CREATE_ORDER','{"user_id":"ann","market":"done","side":"yes","quantity":10,"price":"0.6"}',9);
INSERT INTO "operator_actions" VALUES(1798885987214,'(operator)','CREATE_ORDER','{"user_id":"bob","market":"done","side":"no","quantity":10,"price":"0.4"}',10);
INSERT INTO "operator_actions" VALUES(1798885987219,'(operator)','CLOSE_MARKET','{"market":"done"}',11);
INSERT INTO "operator_actions" VALUES(1798885987223,'(operator)','SETTLE_MARKET','{"market":"done","outcome":"yes"}',12);
INSERT INTO "operator_actions" VALUES(1798885987226,'(operator)','CREATE_ORDER','{"user_id":"ann","market":"rain","side":"yes","quantity":10,"price":"6","client_order_id":"first"}',13);
INSERT INTO "operator_actions" VALUES(1798885987229,'(operator)','CREATE_ORDER','{"user_id":"bob","market":"rain","side":"no","quantity":4,"price":"4"}',14);
INSERT INTO "operator_actions" VALUES(1798885987233,'(operator)','CREATE_ORDER','{"user_id":"ann","market":"rain","side":"yes","quantity":2,"price":"9","action":"sell","expires_ms":7195046400000}',15);
CREATE TABLE orders (
	id INTEGER NOT NULL, 
	user_id TEXT NOT NULL, 
	market TEXT NOT NULL, 
	side TEXT NOT NULL, 
	action TEXT NOT NULL, 
	type TEXT NOT NULL, 
	time_in_force TEXT NOT NULL, 
	price INTEGER NOT NULL, 
	quantity INTEGER NOT NULL, 
	post_only BOOLEAN NOT NULL, 
	self_trade TEXT NOT NULL, 
	expires_ms INTEGER, 
	client_order_id TEXT, 
	fingerprint INTEGER, 
	priority INTEGER NOT NULL, 
	created_ms INTEGER NOT NULL, 
	updated_ms INTEGER NOT NULL, 
	filled INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "orders" VALUES(1,'ann','done','yes','buy','limit','gtc',6000,10,0,'cancel_taker',NULL,NULL,NULL,1,1798885987210,1798885987214,10,'filled',NULL);
INSERT INTO "orders" VALUES(2,'bob','done','no','buy','limit','gtc',4000,10,0,'cancel_taker',NULL,NULL,NULL,2,1798885987214,1798885987214,10,'filled',NULL);
INSERT INTO "orders" VALUES(3,'ann','rain','yes','buy','limit','gtc',60000,10,0,'cancel_taker',NULL,'first',-6079399743003476573,3,1798885987226,1798885987229,4,'open',NULL);
INSERT INTO "orders" VALUES(4,'bob','rain','no','buy','limit','gtc',40000,4,0,'cancel_taker',NULL,NULL,NULL,4,1798885987229,1798885987229,4,'filled',NULL);
INSERT INTO "orders" VALUES(5,'ann','rain','yes','sell','limit','gtc',90000,2,0,'cancel_taker',7195046400000,NULL,NULL,5,1798885987233,1798885987233,0,'open',NULL);
CREATE TABLE positions (
	user_id TEXT NOT NULL, 
	market TEXT NOT NULL, 
	yes INTEGER NOT NULL, 
	no INTEGER NOT NULL, 
	yes_locked INTEGER NOT NULL, 
	no_locked INTEGER NOT NULL, 
	yes_cost INTEGER NOT NULL, 
	no_cost INTEGER NOT NULL, 
	realized_pnl INTEGER NOT NULL, 
	fees_paid INTEGER NOT NULL, 
	settled BOOLEAN NOT NULL, 
	PRIMARY KEY (user_id, market)
);
INSERT INTO "positions" VALUES('ann','done',0,0,0,0,0,0,40000,0,1);
INSERT INTO "positions" VALUES('bob','done',0,0,0,0,0,0,-40000,0,1);
INSERT INTO "positions" VALUES('ann','rain',4,0,2,0,240000,0,0,0,0);
INSERT INTO "positions" VALUES('bob','rain',0,4,0,0,0,160000,0,6720,0);
CREATE TABLE trades (
	id INTEGER NOT NULL, 
	market TEXT NOT NULL, 
	time_ms INTEGER NOT NULL, 
	price INTEGER NOT NULL, 
	quantity INTEGER NOT NULL, 
	maker_order_id INTEGER NOT NULL, 
	maker_user_id TEXT NOT NULL, 
	maker_side TEXT NOT NULL, 
	maker_action TEXT NOT NULL, 
	maker_price INTEGER NOT NULL, 
	taker_order_id INTEGER NOT NULL, 
	taker_user_id TEXT NOT NULL, 
	taker_side TEXT NOT NULL, 
	taker_action TEXT NOT NULL, 
	taker_price INTEGER NOT NULL, 
	fee INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "trades" VALUES(3,'done',1798885987214,6000,10,1,'ann','yes','buy',6000,2,'bob','no','buy',4000,0);
INSERT INTO "trades" VALUES(6,'rain',1798885987229,60000,4,3,'ann','yes','buy',60000,4,'bob','no','buy',40000,6720);
CREATE TABLE users (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	folded_id TEXT NOT NULL, 
	password_hash TEXT, 
	role TEXT NOT NULL, 
	suspended BOOLEAN NOT NULL, 
	created_ms INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	PRIMARY KEY (number), 
	UNIQUE (folded_id), 
	UNIQUE (id)
);
INSERT INTO "users" VALUES(1,'ann','ann','$argon2id$v=19$m=65536,t=3,p=4$vvZkBLhPtXy2wwAU5s1Xbg$b/dwwDYG9RrUqXqE6X5JJPSX/9AXpmVQSi0iC4IpUKA','trader',0,1798885987014,1);
INSERT INTO "users" VALUES(2,'bob','bob','$argon2id$v=19$m=65536,t=3,p=4$rcbb6HSv4NihgFoa82qrBg$ATfXOXCJQOtoodVmwa/4JNdwLHUiqoki3N+kkQgOsA0','trader',0,1798885987198,1);
CREATE INDEX keys_by_user ON keys (user_id, id);
CREATE INDEX markets_by_number ON markets (number);
CREATE INDEX movements_by_user ON movements (user_id, id);
CREATE INDEX operator_actions_by_time ON operator_actions (time_ms, id);
CREATE INDEX orders_by_client_id ON orders (user_id, client_order_id) WHERE client_order_id IS NOT NULL;
CREATE INDEX orders_by_user ON orders (user_id, id);
CREATE INDEX orders_open ON orders (id) WHERE status = 'open';
CREATE INDEX positions_unsettled ON positions (market) WHERE NOT settled;
CREATE INDEX trades_by_maker ON trades (maker_user_id, id);
CREATE INDEX trades_by_maker_order ON trades (maker_order_id);
CREATE INDEX trades_by_market ON trades (market, id);
CREATE INDEX trades_by_taker ON trades (taker_user_id, id);
CREATE INDEX trades_by_taker_order ON trades (taker_order_id);
COMMIT;
