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
INSERT INTO "candles" VALUES('done',60000,1798886340000,6000,6000,6000,6000,10);
INSERT INTO "candles" VALUES('done',3600000,1798884000000,6000,6000,6000,6000,10);
INSERT INTO "candles" VALUES('done',86400000,1798848000000,6000,6000,6000,6000,10);
INSERT INTO "candles" VALUES('rain',60000,1798886340000,60000,60000,60000,60000,4);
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
INSERT INTO "cursors" VALUES('trades','2f6a09c6e6f954ee',11,1798886382776,5,6,20000002,0,56);
INSERT INTO "cursors" VALUES('candles','2f6a09c6e6f954ee',11,1798886382776,5,6,20000002,0,56);
INSERT INTO "cursors" VALUES('orders','2f6a09c6e6f954ee',11,1798886382776,5,6,20000002,0,56);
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
INSERT INTO "keys" VALUES(1,'0fbd4b2b980a7da08e4ce78f8391c36265a204b59cfc45ed30ff104f2155ceb4','ann','full','first key',1798886382665,NULL,0,1);
INSERT INTO "keys" VALUES(2,'4ab126111fcfd725968219c6c9b781e77cfe18918148f799783ab2afbeb01d92','bob','full','first key',1798886382747,NULL,0,1);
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
INSERT INTO "markets" VALUES('rain',1,'Will it?','Ünï ☂','',100000,1000,70000,NULL,7226582400000,1798886382570,'open',NULL,NULL,NULL,1);
INSERT INTO "markets" VALUES('done',2,'Will it?','','',10000,100,0,NULL,NULL,1798886382573,'settled','yes',10000,1798886382768,3);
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
INSERT INTO "movements" VALUES(1,1798886382671,'ann','deposit',10000001,10000001,NULL,NULL,'ann-1');
INSERT INTO "movements" VALUES(2,1798886382752,'bob','deposit',10000001,10000001,NULL,NULL,'bob-1');
INSERT INTO "movements" VALUES(4,1798886382768,'ann','payout',100000,10040001,'done',10,NULL);
INSERT INTO "movements" VALUES(5,1798886382768,'bob','payout',0,9960001,'done',10,NULL);
CREATE TABLE operator_actions (
	time_ms INTEGER NOT NULL, 
	operator TEXT NOT NULL, 
	type TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	id INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "operator_actions" VALUES(1798886382570,'(operator)','CREATE_MARKET','{"market":"rain","title":"Will it?","description":"Ünï ☂","fee_rate":0.07,"closes_ms":7226582400000}',1);
INSERT INTO "operator_actions" VALUES(1798886382573,'(operator)','CREATE_MARKET','{"market":"done","title":"Will it?","payout":"1","tick":"0.01"}',2);
INSERT INTO "operator_actions" VALUES(1798886382664,'(operator)','CREATE_USER','{"user_id":"ann","role":"trader"}',3);
INSERT INTO "operator_actions" VALUES(1798886382666,'(operator)','CREATE_KEY','{"user_id":"ann","key_id":"1","kind":"full"}',4);
INSERT INTO "operator_actions" VALUES(1798886382746,'(operator)','CREATE_USER','{"user_id":"bob","role":"trader"}',5);
INSERT INTO "operator_actions" VALUES(1798886382747,'(operator)','CREATE_KEY','{"user_id":"bob","key_id":"2","kind":"full"}',6);
INSERT INTO "operator_actions" VALUES(1798886382671,'(operator)','ON_RAMP','{"user_id":"ann","amount":"1000.0001","txn_id":"ann-1"}',7);
INSERT INTO "operator_actions" VALUES(1798886382752,'(operator)','ON_RAMP','{"user_id":"bob","amount":"1000.0001","txn_id":"bob-1"}',8);
INSERT INTO "operator_actions" VALUES(1798886382756,'(operator)','CREATE_ORDER','{"user_id":"ann","market":"done","side":"yes","quantity":10,"price":"0.6"}',9);
INSERT INTO "operator_actions" VALUES(1798886382761,'(operator)','CREATE_ORDER','{"user_id":"bob","market":"done","side":"no","quantity":10,"price":"0.4"}',10);
INSERT INTO "operator_actions" VALUES(1798886382766,'(operator)','CLOSE_MARKET','{"market":"done"}',11);
INSERT INTO "operator_actions" VALUES(1798886382768,'(operator)','SETTLE_MARKET','{"market":"done","outcome":"yes"}',12);
INSERT INTO "operator_actions" VALUES(1798886382771,'(operator)','CREATE_ORDER','{"user_id":"ann","market":"rain","side":"yes","quantity":10,"price":"6","client_order_id":"first"}',13);
INSERT INTO "operator_actions" VALUES(1798886382774,'(operator)','CREATE_ORDER','{"user_id":"bob","market":"rain","side":"no","quantity":4,"price":"4"}',14);
INSERT INTO "operator_actions" VALUES(1798886382776,'(operator)','CREATE_ORDER','{"user_id":"ann","market":"rain","side":"yes","quantity":2,"price":"9","action":"sell","expires_ms":7195046400000}',15);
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
INSERT INTO "orders" VALUES(1,'ann','done','yes','buy','limit','gtc',6000,10,0,'cancel_taker',NULL,NULL,NULL,1,1798886382756,1798886382761,10,'filled',NULL);
INSERT INTO "orders" VALUES(2,'bob','done','no','buy','limit','gtc',4000,10,0,'cancel_taker',NULL,NULL,NULL,2,1798886382761,1798886382761,10,'filled',NULL);
INSERT INTO "orders" VALUES(3,'ann','rain','yes','buy','limit','gtc',60000,10,0,'cancel_taker',NULL,'first',-6079399743003476573,3,1798886382771,1798886382774,4,'open',NULL);
INSERT INTO "orders" VALUES(4,'bob','rain','no','buy','limit','gtc',40000,4,0,'cancel_taker',NULL,NULL,NULL,4,1798886382774,1798886382774,4,'filled',NULL);
INSERT INTO "orders" VALUES(5,'ann','rain','yes','sell','limit','gtc',90000,2,0,'cancel_taker',7195046400000,NULL,NULL,5,1798886382776,1798886382776,0,'open',NULL);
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
INSERT INTO "trades" VALUES(3,'done',1798886382761,6000,10,1,'ann','yes','buy',6000,2,'bob','no','buy',4000,0);
INSERT INTO "trades" VALUES(6,'rain',1798886382774,60000,4,3,'ann','yes','buy',60000,4,'bob','no','buy',40000,6720);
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
INSERT INTO "users" VALUES(1,'ann','ann','$argon2id$v=19$m=65536,t=3,p=4$htDAviJTgRzErOx317fDEQ$Mod83n8eTWKuY/Rtf0EOTXHBnZ2SHo7SpjJS6oJfykU','trader',0,1798886382663,1);
INSERT INTO "users" VALUES(2,'bob','bob','$argon2id$v=19$m=65536,t=3,p=4$4t9hUZ1PnXDChUFSF7lVAA$bInbeXAwRP/uxjsvOsLGQYDrpD5fvQu5nLlna0dGK18','trader',0,1798886382746,1);
CREATE INDEX keys_by_user ON keys (user_id, id);
CREATE INDEX markets_by_number ON markets (number);
CREATE INDEX movements_by_user ON movements (user_id, id);
CREATE INDEX operator_actions_by_time ON operator_actions (time_ms, id);
CREATE INDEX orders_by_client_id ON orders (user_id, client_order_id) WHERE client_order_id IS NOT NULL;
CREATE INDEX orders_by_user_and_market ON orders (user_id, market, id);
CREATE INDEX orders_by_user ON orders (user_id, id);
CREATE INDEX orders_open ON orders (id) WHERE status = 'open';
CREATE INDEX positions_unsettled ON positions (market) WHERE NOT settled;
CREATE INDEX trades_by_maker_and_market ON trades (maker_user_id, market, id);
CREATE INDEX trades_by_taker_and_market ON trades (taker_user_id, market, id);
CREATE INDEX trades_by_maker ON trades (maker_user_id, id);
CREATE INDEX trades_by_maker_order ON trades (maker_order_id);
CREATE INDEX trades_by_market ON trades (market, id);
CREATE INDEX trades_by_taker ON trades (taker_user_id, id);
CREATE INDEX trades_by_taker_order ON trades (taker_order_id);
COMMIT;
