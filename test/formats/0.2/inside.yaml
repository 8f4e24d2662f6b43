apiVersion: v1
kind: Namespace
metadata:
  name: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: node-labels-reader
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-labels-reader
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
    node-labels/cluster: inside
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
      - pods
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-labels-reader
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: node-labels-reader
subjects:
  - kind: ServiceAccount
    name: node-labels-reader
    namespace: node-labels
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: node-labels-reader
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 30
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing:
        queues: 1
        handSize: 1
        queueLengthLimit: 1000
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: node-labels-reader
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  priorityLevelConfiguration:
    name: node-labels-reader
  matchingPrecedence: 600
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: node-labels-reader
            namespace: node-labels
        - kind: ServiceAccount
          serviceAccount:
            name: node-labels-requester
            namespace: node-labels
      resourceRules:
        - verbs:
            - "*"
          apiGroups:
            - ""
          resources:
            - "*"
          clusterScope: true
          namespaces:
            - "*"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: node-labels
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  handler.mjs: |
    // Made from functions/hosts/in-cluster/ by "npm run generate". Apache-2.0, with hono, @hono/node-server, jose and valibot (MIT).
    var Uc=Object.defineProperty;var Bc=(e,t)=>{for(var n in t)Uc(e,n,{get:t[n],enumerable:!0})};import{X509Certificate as ih}from"node:crypto";import oh from"node:fs";import ah from"node:http";import uh from"node:https";import ch from"node:path";import{parseArgs as lh}from"node:util";import{STATUS_CODES as wh,ServerResponse as qc,createServer as Eh}from"node:http";import{Http2ServerRequest as _e,constants as Vc}from"node:http2";import{Readable as Ki}from"node:stream";var Hi=e=>((...t)=>{if(typeof t[0]=="function"){let[n,r]=t;return async function(i,o){let a=await e(i,await n(i),r);if(a)return a;await o()}}else{let[n,r,s]=t;return(async()=>{let i=await e(n,r,s);if(!i)throw new Error("Failed to upgrade WebSocket");return i})()}});var oe=class extends Error{constructor(e,t){super(e,t),this.name="RequestError"}},Wc=new Set(["age","authorization","content-length","content-type","etag","expires","from","host","if-modified-since","if-unmodified-since","last-modified","location","max-forwards","proxy-authorization","referer","retry-after","server","user-agent"]),Hc=/^[!#$%&'*+\-.^_`|~\dA-Za-z]+$/,Mn=e=>e===9||e===10||e===13||e===32,Ji=e=>{if(!Mn(e.charCodeAt(0))&&!Mn(e.charCodeAt(e.length-1)))return e;let t=0,n=e.length;for(;t<
    n&&Mn(e.charCodeAt(t));)t++;for(;n>t&&Mn(e.charCodeAt(n-1));)n--;return e.slice(t,n)},Gi=/[\0\r\n]/,ts=globalThis.Headers,ro=(e,t=ts)=>{let n=new t;for(let r=0;r<e.length;r+=2){let s=e[r];s.startsWith(":")||n.append(s,e[r+1])}return n},ns=class{#e;#t;#r;#s;constructor(e){this.#e=e,e instanceof _e&&(this.#t=e.rawHeaders.slice())}get#i(){return this.#t??=this.#e.rawHeaders.slice()}get#n(){return this.#r||(this.#r=ro(this.#i),this.#t=void 0),this.#r}#o(e){if(typeof e=="string"){if(!Hc.test(e))throw new TypeError(
    `Invalid header name: ${e}`);return e.toLowerCase()}}#a(e){let t=this.#e instanceof _e?void 0:this.#e.headers;if(!t||Wc.has(e)||e==="set-cookie"||e==="__proto__")return;if(!Object.hasOwn(t,e))return null;let n=t[e];if(typeof n=="string"){let r=Ji(n);return Gi.test(r)?void 0:r}}#u(e,t){let n=t==="cookie"?"; ":", ",r=null;for(let s=0;s<e.length;s+=2){let i=e[s];if(i.length===t.length&&i.toLowerCase()===t){let o=Ji(e[s+1]);if(Gi.test(o)){this.#s=!0;return}r=r===null?o:r+n+o}}return r}append(e,t){this.#n.
    append(e,t)}delete(e){this.#n.delete(e)}get(e){let t=this.#o(e);if(t&&!this.#r&&!this.#s){let n=this.#a(t);if(n!==void 0)return n;let r=this.#u(this.#i,t);if(r!==void 0)return r}return this.#n.get(e)}has(e){let t=this.#o(e);if(t&&!this.#r&&!this.#s){let n=this.#a(t);if(n!==void 0)return n!==null;let r=this.#u(this.#i,t);if(r!==void 0)return r!==null}return this.#n.has(e)}set(e,t){this.#n.set(e,t)}getSetCookie(){return this.#n.getSetCookie()}keys(){return this.#n.keys()}values(){return this.#n.values()}entries(){
    return this.#n.entries()}forEach(e,t){this.#n.forEach((n,r)=>{e.call(t,n,r,this)})}[Symbol.iterator](){return this.entries()}};Object.defineProperty(ns.prototype,Symbol.for("nodejs.util.inspect.custom"),{value:function(e,t,n){return`Headers (lightweight) ${n(Object.fromEntries(this),{...t,depth:e==null?null:e-1})}`}});Object.setPrototypeOf(ns.prototype,ts.prototype);var so=e=>globalThis.Headers===ts?new ns(e):ro(e.rawHeaders,globalThis.Headers),Kc=/^\/[!#$&-;=?-\[\]_a-z~]*$/,Jc=/\/\.\.?(?:[/?#]|$)/,
    Gc=/^[a-z0-9._-]+(?::(?:[1-5]\d{3,4}|[6-9]\d{3}))?$/,zc=/\/(?:%2e(?:\.|%2e)?|\.%2e)(?=[/?#]|$)/i,zr=e=>{let t=e.indexOf("?"),n=e.indexOf("\\");if(n!==-1&&(t===-1||n<t))throw new oe("Backslash in request path");let r=t===-1?e:e.slice(0,t);if(r.includes("%")&&zc.test(r))throw new oe("Encoded dot segment in request path")},Xc=(e,t,n)=>{let r=`${e}://${t}${n}`;if(Gc.test(t)){if(n.length===0)return r+"/";if(n.charCodeAt(0)!==47)throw new oe("Invalid URL");return!Kc.test(n)||Jc.test(n)?(zr(n),new URL(
    r).href):r}else{zr(n);let s=new URL(r);if(s.hostname!==(t.includes(":")?t.replace(/:\d+$/,""):t).toLowerCase())throw new oe("Invalid host header");return s.href}},Yc=e=>e instanceof oe?e:new oe(e.message,{cause:e}),zi=global.Request,yt=class io extends zi{static[Symbol.hasInstance](t){return this===io?t instanceof zi||Function.prototype[Symbol.hasInstance].call(this,t):Function.prototype[Symbol.hasInstance].call(this,t)}constructor(t,n){if(typeof t=="object"&&Le in t){let r=n!==void 0&&"body"in n&&
    n.body!=null;if(t[Pe]&&!r)throw new TypeError("Cannot construct a Request with a Request object that has already been used.");t=t[Le]()}typeof n?.body?.getReader<"u"&&(n.duplex??="half"),super(t,n)}},oo=Symbol("wrapBodyStream"),Zc=new Set(["latin1","binary","hex","base64","base64url"]),Qc=e=>e===null||Zc.has(e),Jr=Symbol("bodyBufferedBeforeDisconnect"),Xr=Symbol("bodyBufferedLengthBeforeDisconnect"),ao=(e,t)=>Buffer.isBuffer(e)?e:Buffer.from(e,t??"utf8"),rs=e=>!(e instanceof _e)&&!!e.complete&&!!e.
    readableAborted&&typeof e.read=="function"&&Qc(e.readableEncoding),Xi=e=>{if(e.readableDidRead||!rs(e))return;let t=e;t[Xr]??=e.readableLength},jn=(e,t)=>{if(e.readableDidRead&&!t||!rs(e))return;let n=e;if(n[Jr]!==void 0)return n[Jr];let r,s=e.errored;if(s&&s.code!=="ECONNRESET")r=s;else if(n[Xr]!==void 0&&e.readableLength!==n[Xr])r=$n();else{let i=t??[],o;for(;(o=e.read())!==null;)i.push(ao(o,e.readableEncoding));let a=i.length===1?i[0]:Buffer.concat(i);r=a;let u=e.headers["content-length"];if(typeof u==
    "string"&&/^\d+$/.test(u)){let c=Number(u);Number.isSafeInteger(c)&&a.length!==c&&(r=$n())}}return n[Jr]=r,r},Yi=(e,t)=>{if(t instanceof Error){e.error(t);return}t.length>0&&e.enqueue(t),e.close()},el=(e,t,n,r,s)=>{let i={method:e,headers:n,signal:s.signal};if(e==="TRACE"){i.method="GET";let o=new yt(t,i);return Object.defineProperty(o,"method",{get(){return"TRACE"}}),o}if(!(e==="GET"||e==="HEAD"))if("rawBody"in r&&r.rawBody instanceof Buffer)i.body=new ReadableStream({start(o){o.enqueue(r.rawBody),
    o.close()}});else if(r[oo]){let o;i.body=new ReadableStream({async pull(a){try{if(!o){let l=jn(r);if(l!==void 0){Yi(a,l);return}}o||=Ki.toWeb(r).getReader();let{done:u,value:c}=await o.read();u?a.close():a.enqueue(c)}catch(u){a.error(u)}}})}else{let o=jn(r);o!==void 0?i.body=new ReadableStream({start(a){Yi(a,o)}}):i.body=Ki.toWeb(r)}return new yt(t,i)},Le=Symbol("getRequestCache"),Ae=Symbol("requestCache"),vt=Symbol("incomingKey"),Jt=Symbol("urlKey"),uo=Symbol("methodKey"),co=Symbol("headersKey"),
    Kt=Symbol("abortControllerKey"),lo=Symbol("signalControllerKey"),Zi=Symbol("getAbortController"),Yr=Symbol("abortRequest"),$e=Symbol("bodyBuffer"),Nn=Symbol("bodyReadPromise"),Pe=Symbol("bodyConsumedDirectly"),Qi=Symbol("bodyLockReader"),et=Symbol("abortReason"),$n=()=>new TypeError("Body is unusable"),zt=()=>Promise.reject($n()),tl=new TextDecoder,nl=e=>{if(e[Pe])return zt();e[Pe]=!0},rl=e=>e.buffer.slice(e.byteOffset,e.byteOffset+e.byteLength),sl=e=>(e[co]||=so(e[vt])).get("content-type")||"",
    il=/^[!#$%&'*+\-.^_`|~0-9A-Za-z]+$/,ol=e=>{if(typeof e!="string"||e.length===0)return"GET";switch(e){case"DELETE":case"GET":case"HEAD":case"OPTIONS":case"PATCH":case"POST":case"PUT":case"QUERY":return e}let t=e.toUpperCase();switch(t){case"DELETE":case"GET":case"HEAD":case"OPTIONS":case"POST":case"PUT":return t;default:return e}},al=e=>{if(!il.test(e))return new TypeError(`'${e}' is not a valid HTTP method.`);let t=e.toUpperCase();if(t==="CONNECT"||t==="TRACK"||t==="TRACE"&&e!=="TRACE")return new TypeError(
    `'${e}' HTTP method is unsupported.`)},ss=(e,t,n)=>{if(e[Pe])return zt();let r=e.method;if(r==="GET"||r==="HEAD")return e[Le]()[t]();let s=al(r);if(s)return Promise.reject(s);if(e[Ae]&&r!=="TRACE")return e[Ae][t]();let i=nl(e);if(i)return i;let o=ul(e);if(o){let a=Promise.resolve(n(o,e));return e[$e]=void 0,a}return cl(e).then(a=>{let u=n(a,e);return e[$e]=void 0,u})},ul=e=>{let t=e[vt];if("rawBody"in t&&t.rawBody instanceof Buffer)return t.rawBody},eo=(e,t)=>{if(t.errored)return t.errored;let n=e[et];
    return n!==void 0?n instanceof Error?n:new Error(String(n)):new Error("Client connection prematurely closed.")},cl=e=>{if(e[$e])return Promise.resolve(e[$e]);if(e[Nn])return e[Nn];let t=e[vt];if(t.readableDidRead)return zt();let n=jn(t);if(n!==void 0)return n instanceof Error?Promise.reject(n):(e[$e]=n,Promise.resolve(n));let r=new Promise((s,i)=>{let o=[],a=!1,u=y=>{a||(a=!0,d(),y())},c=y=>{let h=t.errored??y;return!rs(t)||h&&h.code!=="ECONNRESET"?!1:(u(()=>{let v=jn(t,o);v instanceof Error?i(v):
    v===void 0?i(y??eo(e,t)):(e[$e]=v,s(v))}),!0)},l=y=>{o.push(ao(y,t.readableEncoding))},f=()=>{u(()=>{let y=o.length===1?o[0]:Buffer.concat(o);e[$e]=y,s(y)})},p=y=>{c(y)||u(()=>{i(y)})},m=()=>{if(t.readableEnded){f();return}c()||u(()=>{i(eo(e,t))})},d=()=>{t.off("data",l),t.off("end",f),t.off("error",p),t.off("close",m),e[Nn]=void 0};t.on("data",l),t.on("end",f),t.on("error",p),t.on("close",m),queueMicrotask(()=>{a||(t.readableEnded?f():t.errored?p(t.errored):t.destroyed&&m())})});return e[Nn]=r,
    r},fe={get method(){return this[uo]},get url(){return this[Jt]},get headers(){return this[co]||=so(this[vt])},[Yr](e){this[et]===void 0&&(this[et]=e);for(let t of[Kt,lo]){let n=this[t];n&&!n.signal.aborted&&n.abort(e)}},[Zi](){return this[Kt]||=new AbortController,this[et]!==void 0&&!this[Kt].signal.aborted&&this[Kt].abort(this[et]),this[Kt]},[Le](){let e=this[Zi]();if(this[Ae])return this[Ae];let t=this.method;if(this[Pe]&&!(t==="GET"||t==="HEAD")){this[$e]=void 0;let n={method:t==="TRACE"?"GET":
    t,headers:this.headers,signal:e.signal};t!=="TRACE"&&(n.body=new ReadableStream({start(s){s.close()}}),n.duplex="half");let r=new yt(this[Jt],n);return t==="TRACE"&&Object.defineProperty(r,"method",{get(){return"TRACE"}}),this[Ae]=r}return this[Ae]=el(this.method,this[Jt],this.headers,this[vt],e)},get body(){if(!this[Pe])return this[Le]().body;let e=this[Le]();return!this[Qi]&&e.body&&(this[Qi]=e.body.getReader()),e.body},get bodyUsed(){return this[Pe]?!0:this[Ae]?this[Ae].bodyUsed:!1}};Object.defineProperty(
    fe,"signal",{get(){let e=this[lo]||=new AbortController;return this[et]!==void 0&&!e.signal.aborted&&e.abort(this[et]),e.signal}});["cache","credentials","destination","duplex","integrity","mode","redirect","referrer","referrerPolicy","keepalive"].forEach(e=>{Object.defineProperty(fe,e,{get(){return this[Le]()[e]}})});["clone","formData"].forEach(e=>{Object.defineProperty(fe,e,{value:function(){if(this[Pe]){if(e==="clone")throw $n();return zt()}return this[Le]()[e]()}})});Object.defineProperty(fe,
    "text",{value:function(){return ss(this,"text",e=>tl.decode(e))}});Object.defineProperty(fe,"arrayBuffer",{value:function(){return ss(this,"arrayBuffer",e=>rl(e))}});Object.defineProperty(fe,"blob",{value:function(){return ss(this,"blob",(e,t)=>{let n=sl(t);return new Response(e,n?{headers:{"content-type":n}}:void 0).blob()})}});Object.defineProperty(fe,"bytes",{value:function(){return this.arrayBuffer().then(e=>new Uint8Array(e))}});Object.defineProperty(fe,"json",{value:function(){return this[Pe]?
    zt():this.text().then(JSON.parse)}});Object.defineProperty(fe,Symbol.for("nodejs.util.inspect.custom"),{value:function(e,t,n){return`Request (lightweight) ${n({method:this.method,url:this.url,headers:this.headers,nativeRequest:this[Ae]},{...t,depth:e==null?null:e-1})}`}});Object.setPrototypeOf(fe,yt.prototype);var ll=(e,t)=>{let n=Object.create(fe);n[vt]=e,n[uo]=ol(e.method);let r=e.url||"";if(r[0]!=="/"&&(r.startsWith("http://")||r.startsWith("https://"))){if(e instanceof _e)throw new oe("Absol\
    ute URL for :path is not allowed in HTTP/2");try{zr(r);let o=new URL(r);n[Jt]=o.href}catch(o){throw new oe("Invalid absolute URL",{cause:o})}return n}let s=(e instanceof _e?e.authority:e.headers.host)||t;if(!s)throw new oe("Missing host header");let i;if(e instanceof _e){if(i=e.scheme,!(i==="http"||i==="https"))throw new oe("Unsupported scheme")}else i=e.socket&&e.socket.encrypted?"https":"http";try{n[Jt]=Xc(i,s,r)}catch(o){throw o instanceof oe?o:new oe("Invalid URL",{cause:o})}return n},mt="te\
    xt/plain; charset=UTF-8",Zr=Symbol("responseCache"),ht=Symbol("getResponseCache"),Oe=Symbol("cache"),Gt=global.Response,ve=class fo{#e;#t;static[Symbol.hasInstance](t){return this===fo?t instanceof Gt||Function.prototype[Symbol.hasInstance].call(this,t):Function.prototype[Symbol.hasInstance].call(this,t)}[ht](){let t=this[Oe],n=t&&t[2]instanceof Headers?t[2]:void 0;return delete this[Oe],this[Zr]||=new Gt(this.#e,n?{status:this.#t?.status,statusText:this.#t?.statusText,headers:n}:this.#t)}constructor(t,n){
    let r;if(this.#e=t,n instanceof Gt){let s=n[Zr];if(s){this.#t=s,this[ht]();return}this.#t=#t in n?n.#t:n,r=new Headers(n.headers)}else this.#t=n;(t==null||typeof t=="string"||typeof t?.getReader<"u"||t instanceof Blob&&!t.type||t instanceof Uint8Array)&&(this[Oe]=[n?.status||200,t??null,r||n?.headers])}get headers(){let t=this[Oe];return t?(t[2]instanceof Headers||(t[2]=new Headers(t[2]||(t[1]===null?void 0:{"content-type":"text/plain; charset=UTF-8"}))),t[2]):this[ht]().headers}get status(){return this[Oe]?.[0]??
    this[ht]().status}get ok(){let t=this.status;return t>=200&&t<300}};["body","bodyUsed","redirected","statusText","trailers","type","url"].forEach(e=>{Object.defineProperty(ve.prototype,e,{get(){return this[ht]()[e]}})});["arrayBuffer","blob","bytes","clone","formData","json","text"].forEach(e=>{Object.defineProperty(ve.prototype,e,{value:function(){return this[ht]()[e]()}})});Object.defineProperty(ve.prototype,Symbol.for("nodejs.util.inspect.custom"),{value:function(e,t,n){return`Response (light\
    weight) ${n({status:this.status,headers:this.headers,ok:this.ok,nativeResponse:this[Zr]},{...t,depth:e==null?null:e-1})}`}});Object.setPrototypeOf(ve,Gt);Object.setPrototypeOf(ve.prototype,Gt.prototype);var fl=/^https?:\/\/[!#-;=?-[\]_a-z~A-Z]+$/,pl=e=>e instanceof URL?e.href:fl.test(e)?e:new URL(e).href,dl=new Set([301,302,303,307,308]);Object.defineProperty(ve,"redirect",{value:function(t,n=302){if(!dl.has(n))throw new RangeError("Invalid status code");return new ve(null,{status:n,headers:{location:pl(
    t)}})},writable:!0,configurable:!0});Object.defineProperty(ve,"json",{value:function(t,n){let r=JSON.stringify(t);if(r===void 0)throw new TypeError("The data is not JSON serializable");let s=n?.headers,i;return s?(i=new Headers(s),i.has("content-type")||i.set("content-type","application/json")):i={"content-type":"application/json"},new ve(r,{status:n?.status??200,statusText:n?.statusText,headers:i})},writable:!0,configurable:!0});async function hl(e){return Promise.race([e,Promise.resolve().then(
    ()=>Promise.resolve(void 0))])}function po(e,t,n){let r=u=>{e.cancel(u).catch(()=>{})},s=t.stream;if(t.destroyed||s?.closed||s?.destroyed)return r(),e.closed;return t.on("close",r),t.on("error",r),(n??e.read()).then(a,i),e.closed.finally(()=>{t.off("close",r),t.off("error",r)});function i(u){u&&t.destroy(u)}function o(){e.read().then(a,i)}function a({done:u,value:c}){try{u?t.end():t.write(c)?e.read().then(a,i):t.once("drain",o)}catch(l){i(l)}}}function to(e,t){if(e.locked)throw new TypeError("Re\
    adableStream is locked.");if(t.destroyed){e.cancel().catch(()=>{});return}return po(e.getReader(),t)}var Qr=(e,t)=>{let n={};if(e instanceof Headers||(e=new Headers(e??void 0)),e.has("set-cookie")){let r=[];for(let[s,i]of e)s==="set-cookie"?r.push(i):n[s]=i;r.length>0&&(n["set-cookie"]=r)}else for(let[r,s]of e)n[r]=s;return t&&(n["content-type"]??=t),n},Ln=Symbol("outgoingEnded"),no=Symbol("incomingDraining"),ml=500,yl=67108864,ho=e=>{let t=e;if(e.destroyed||t[no])return;if(t[no]=!0,e instanceof
    _e){try{e.stream?.close?.(Vc.NGHTTP2_NO_ERROR)}catch{}return}let n=0,r=()=>{clearTimeout(i),e.off("data",o),e.off("end",r),e.off("error",r)},s=()=>{r();let a=e.socket;a&&!a.destroyed&&(typeof a.destroySoon=="function"?a.destroySoon():typeof a.destroy=="function"&&a.destroy())},i=setTimeout(s,ml);i.unref?.();let o=a=>{n+=a.length,n>yl&&s()};e.on("data",o),e.on("end",r),e.on("error",r),e.resume()},vl=(e,t,n,r)=>()=>{t.errored?(Xi(t),e[Yr](t.errored.toString())):(!n.writableFinished||t instanceof _e&&
    t.aborted)&&(Xi(t),e[Yr]("Client connection prematurely closed.")),r&&!t.readableEnded&&setTimeout(()=>{t.readableEnded||setTimeout(()=>{ho(t)})})},gl=e=>{if(!(Oe in e))return!1;let t=e[Oe][1];return t===null||typeof t=="string"||t instanceof Uint8Array},bl=()=>new Response(null,{status:400}),mo=e=>new Response(null,{status:e instanceof Error&&(e.name==="TimeoutError"||e.constructor.name==="TimeoutError")?504:500}),Fn=(e,t)=>{let n=e instanceof Error?e:new Error("unknown error",{cause:e});n.code===
    "ERR_STREAM_PREMATURE_CLOSE"?console.info("The user aborted a request."):(console.error(e),t.headersSent||(t instanceof qc&&(t._contentLength=null),t.writeHead(500,{"Content-Type":"text/plain"}),t.end("Internal Server Error")),t.destroy(n))},es=e=>{"flushHeaders"in e&&e.writable&&e.flushHeaders()},yo=(e,t,n)=>{let r=e;return r._contentLength===null&&r._hasBody&&r.useChunkedEncodingByDefault&&!r._removedContLen&&t>=200&&t!==204&&t!==304&&!e.hasHeader("content-length")&&!e.hasHeader("transfer-enco\
    ding")&&!e.hasHeader("trailer")?(r._contentLength=n,!0):!1},Gr=(e,t,n)=>{yo(e,t,n)?e.writeHead(t,{"Content-Type":mt}):e.writeHead(t,{"Content-Type":mt,"Content-Length":n})},vo=async(e,t)=>{let[n,r,s]=e[Oe];if(!s){r===null?(t.writeHead(n),t.end()):typeof r=="string"?(Gr(t,n,Buffer.byteLength(r)),t.end(r)):r instanceof Uint8Array?(Gr(t,n,r.byteLength),t.end(r)):r instanceof Blob?(Gr(t,n,r.size),t.end(new Uint8Array(await r.arrayBuffer()))):(t.writeHead(n,{"Content-Type":mt}),es(t),await to(r,t)?.catch(
    u=>Fn(u,t))),t[Ln]?.();return}let i=!1,o=!1,a=!0;if(s instanceof Headers)i=s.has("content-length"),s=Qr(s,r===null?void 0:mt);else if(Array.isArray(s)){let u=new Headers(s);i=u.has("content-length"),s=Qr(u,r===null?void 0:mt)}else{o=!0;for(let u in s){if(u.length===14&&u.toLowerCase()==="content-length"){i=!0;break}(u.length===17&&u.toLowerCase()==="transfer-encoding"||u.length===7&&u.toLowerCase()==="trailer")&&(a=!1)}}if(!i){let u;typeof r=="string"?u=Buffer.byteLength(r):r instanceof Uint8Array?
    u=r.byteLength:r instanceof Blob&&(u=r.size),u!==void 0&&(!o||!a||!yo(t,n,u))&&(o&&(s={...s}),s["Content-Length"]=u)}t.writeHead(n,s),r==null?t.end():typeof r=="string"||r instanceof Uint8Array?t.end(r):r instanceof Blob?t.end(new Uint8Array(await r.arrayBuffer())):(es(t),await to(r,t)?.catch(u=>Fn(u,t))),t[Ln]?.()},go=e=>typeof e.then=="function",wl=async(e,t,n={})=>{if(go(e))if(n.errorHandler)try{e=await e}catch(s){let i=await n.errorHandler(s);if(!i)return;e=i}else e=await e.catch(mo);if(Oe in
    e)return vo(e,t);let r=Qr(e.headers,e.body===null?void 0:mt);if(e.body){let s=e.body.getReader(),i=[],o=!1,a;if(r["transfer-encoding"]!=="chunked"){let u=2;for(let c=0;c<u;c++){a||=s.read();let l=await hl(a);if(!l){if(c===1){await new Promise(f=>setTimeout(f)),u=3;continue}break}if(a=void 0,l.value&&i.push(l.value),l.done){o=!0;break}}o&&!("content-length"in r)&&(r["content-length"]=i.reduce((c,l)=>c+l.length,0))}t.writeHead(e.status,r),i.forEach(u=>{t.write(u)}),o?t.end():(i.length===0&&es(t),await po(
    s,t,a))}else r["x-hono-already-sent"]||(t.writeHead(e.status,r),t.end());t[Ln]?.()},bo=(e,t={})=>{let n=t.autoCleanupIncoming??!0;return t.overrideGlobalObjects!==!1&&global.Request!==yt&&(Object.defineProperty(global,"Request",{value:yt}),Object.defineProperty(global,"Response",{value:ve})),async(r,s)=>{let i,o,a=!1,u=!1,c=()=>{!o||u||(u=!0,s.on("close",vl(o,r,s,a)))};try{if(o=ll(r,t.hostname),a=n&&!(r.method==="GET"||r.method==="HEAD"),a&&(r[oo]=!0,r instanceof _e&&(s[Ln]=()=>{r.readableEnded||
    setTimeout(()=>{r.readableEnded||setTimeout(()=>{r.destroy(),s.destroy()})})})),i=e(o,{incoming:r,outgoing:s}),!go(i)&&gl(i))return a&&!r.readableEnded&&s.once("finish",()=>{r.readableEnded||ho(r)}),await vo(i,s);c()}catch(l){if(i)return Fn(l,s);if(t.errorHandler){if(c(),i=await t.errorHandler(o?l:Yc(l)),!i)return}else o?i=mo(l):i=bl()}try{return await wl(i,s,t)}catch(l){return Fn(l,s)}}},El=globalThis.CloseEvent??class extends Event{#e;constructor(e,t={}){super(e,t),this.#e=t}get wasClean(){return this.#e.
    wasClean??!1}get code(){return this.#e.code??0}get reason(){return this.#e.reason??""}},Sl=globalThis.ErrorEvent??class extends Event{#e;constructor(e,t={}){super(e,t),this.#e=t}get message(){return this.#e.message??""}get filename(){return this.#e.filename??""}get lineno(){return this.#e.lineno??0}get colno(){return this.#e.colno??0}get error(){return this.#e.error??null}},xl=()=>Symbol("connection"),Rl=Symbol("CONNECTION_SYMBOL_KEY"),kl=Symbol("WAIT_FOR_WEBSOCKET_SYMBOL");var kh=Hi(async(e,t,n)=>{if(e.req.header("upgrade")?.toLowerCase()!=="websocket")return;let r=e.env,s=r[kl];if(!s||!r.incoming)return new Response(null,{status:500});let i=xl();return r[Rl]=i,(async()=>{let o;try{o=await s(r.incoming,i)}catch{return}let a=[],u=(f,p)=>{a.push([f,p])};o.on("message",u);let c={binaryType:"arraybuffer",close(f,p){o.close(f,p)},protocol:o.protocol,raw:o,get readyState(){return o.readyState},send(f,p){o.send(f,{compress:p?.compress})},url:new URL(e.req.url)};try{t?.onOpen?.(
    new Event("open"),c)}catch(f){(n?.onError??console.error)(f)}let l=(f,p)=>{let m=Array.isArray(f)?f:[f];for(let d of m)try{t?.onMessage?.(new MessageEvent("message",{data:p?d instanceof ArrayBuffer?d:d.buffer.slice(d.byteOffset,d.byteOffset+d.byteLength):typeof d=="string"?d:Buffer.from(d).toString("utf-8")}),c)}catch(y){(n?.onError??console.error)(y)}};o.off("message",u);for(let f of a)l(...f);o.on("message",(f,p)=>{l(f,p)}),o.on("close",(f,p)=>{try{t?.onClose?.(new El("close",{code:f,reason:p.
    toString()}),c)}catch(m){(n?.onError??console.error)(m)}}),o.on("error",f=>{try{t?.onError?.(new Sl("error",{error:f}),c)}catch(p){(n?.onError??console.error)(p)}})})(),new Response});var is=e=>e instanceof Error?e:new Error(typeof e=="string"?e:void 0,{cause:e}),os=(e,t,n)=>(r,s)=>{let i=-1;return o(0);async function o(a){if(a<=i)throw new Error("next() called multiple times");i=a;let u,c=!1,l;if(e[a]?(l=e[a][0][0],r.req.routeIndex=a):l=a===e.length&&s||void 0,l)try{u=await l(r,()=>{let f=r.req.routeIndex;return o(a+1).finally(()=>r.req.routeIndex=f)})}catch(f){if(t){let p=is(f);r.error=p,u=await t(p,r),c=!0}else throw f}else r.finalized===!1&&n&&(u=await n(r));return u&&(r.
    finalized===!1||c)&&(r.res=u),r}};var Un=(e,t)=>{try{return t(e)}catch{return e.replace(/(?:%[0-9A-Fa-f]{2})+/g,n=>{try{return t(n)}catch{return n}})}};var as=e=>decodeURI(e.includes("%25")?e.replace(/%25/g,"%2525"):e),cs=e=>{let t=e.url,n=t.charCodeAt(0)===47?0:t.indexOf("/",t.indexOf(":")+4),r=n;for(;r<t.length;r++){let s=t.charCodeAt(r);if(s===37){let i=t.indexOf("?",r),o=t.indexOf("#",r),a=i===-1?o===-1?void 0:o:o===-1?i:Math.min(i,o),u=t.slice(n,a),c=Un(u,as);if(/%(?![0-9A-Fa-f]{2})/.test(u)){let l=new URL("http://localhost");if(l.pathname=c.replace(/[\\\t\n\r]/g,encodeURIComponent),Un(l.pathname,as)!==c)return Un(u.replace(/%(?![0-9A-Fa-f]{2})/g,
    "%25"),as)}return c}else if(s===63||s===35)break}return t.slice(n,r)},wo=e=>{let t=cs(e);return t.length>1&&t.at(-1)==="/"?t.slice(0,-1):t},gt=(e,t,...n)=>(n.length&&(t=gt(t,...n)),`${e?.[0]==="/"?"":"/"}${e}${t==="/"?"":`${e?.at(-1)==="/"?"":"/"}${t?.[0]==="/"?t.slice(1):t}`}`),Bn=e=>e.indexOf("%")!==-1?Un(e,Al):e,us=e=>(e.indexOf("+")!==-1&&(e=e.replace(/\+/g," ")),Bn(e)),Eo=(e,t,n)=>{let r=e.indexOf("#",8);r!==-1&&(e=e.slice(0,r));let s;if(!n&&t&&!/[%+&=]/.test(t)){let a=e.indexOf("?",8),u=a;
    if(u===-1)return;for(e.startsWith(t,u+1)||(u=e.indexOf(`&${t}`,u+1));u!==-1;){let c=e.charCodeAt(u+t.length+1);if(c===61||c===38||isNaN(c)){if(u>a&&/(?:^|&)[^=&]*[%+]/.test(e.slice(a+1,u)))break;if(c===61){let l=u+t.length+2,f=e.indexOf("&",l);return us(e.slice(l,f===-1?void 0:f))}return""}u=e.indexOf(`&${t}`,u+1)}if(s=/[%+]/.test(e),!s)return}let i=Object.create(null);s??=/[%+]/.test(e);let o=e.indexOf("?",8);for(;o!==-1;){let a=e.indexOf("&",o+1),u=e.indexOf("=",o);u>a&&a!==-1&&(u=-1);let c=e.
    slice(o+1,u===-1?a===-1?void 0:a:u);if(s&&(c=us(c)),o=a,c==="")continue;let l;u===-1?l="":(l=e.slice(u+1,a===-1?void 0:a),s&&(l=us(l))),n?(i[c]&&Array.isArray(i[c])||(i[c]=[]),i[c].push(l)):i[c]??=l}return t?i[t]:i},So=Eo,xo=(e,t)=>Eo(e,t,!0),Al=decodeURIComponent;var Ro=Symbol();var ls=async e=>await Ol(e,{name:"SHA-256",alias:"sha256"});var Ol=async(e,t)=>{let n;if(ArrayBuffer.isView(e)||e instanceof ArrayBuffer?n=e:(typeof e=="object"&&(e=JSON.stringify(e)),n=new TextEncoder().encode(String(e))),crypto&&crypto.subtle){let r=await crypto.subtle.digest({name:t.name},n);return Array.prototype.map.call(new Uint8Array(r),s=>("00"+s.toString(16)).slice(-2)).join("")}return null};var ko=(e,t)=>new Response(e,{headers:{"Content-Type":t.replace(/^[^;]+/,n=>n.toLowerCase())}}).formData();var _l=1e4,qn=e=>"headers"in e,_o=async(e,t=Object.create(null))=>{let{all:n=!1,dot:r=!1}=t,s=(qn(e)?e.headers:e.raw.headers).get("Content-Type")?.split(";")[0].trim().toLowerCase();return s==="multipart/form-data"||s==="application/x-www-form-urlencoded"?Pl(e,{all:n,dot:r}):{}};async function Pl(e,t){if(!qn(e)&&e.bodyCache.formData)return Ao(await e.bodyCache.formData,t);let n=qn(e)?e.headers:e.raw.headers,r=await e.arrayBuffer(),s=ko(r,n.get("Content-Type")||"");qn(e)||(e.bodyCache.formData=s);
    let i=await s;return i?Ao(i,t):{}}function Ao(e,t){let n=Object.create(null),r={count:0};return e.forEach((s,i)=>{t.all||i.endsWith("[]")?Il(n,i,s):n[i]=s}),t.dot&&Object.entries(n).forEach(([s,i])=>{s.includes(".")&&(Tl(n,s,i,r),delete n[s])}),n}var Il=(e,t,n)=>{e[t]!==void 0?Array.isArray(e[t])?e[t].push(n):e[t]=[e[t],n]:t.endsWith("[]")?e[t]=[n]:e[t]=n},Tl=(e,t,n,r)=>{if(/(?:^|\.)(?:__proto__|constructor\.prototype)\./.test(t))return;let s=e,i=t.split(".",34);i.length>33&&Oo(),i.forEach((o,a)=>{
    a===i.length-1?s[o]=n:((!s[o]||typeof s[o]!="object"||Array.isArray(s[o])||s[o]instanceof File)&&(r.count++>=_l&&Oo(),s[o]=Object.create(null)),s=s[o])})},Oo=()=>{throw new Error("Nesting limit exceeded")};var Cl=/^(?:text\/|application\/(?:[\w.-]+\+)?json|application\/x-www-form-urlencoded)(?!.*charset=(?!utf-?8\b))/i,Po=class{raw;#e;#t;routeIndex=0;path;bodyCache={};constructor(e,t="/",n=[[]]){this.raw=e,this.path=t,this.#t=n}param(e){return e?this.#r(e):this.#s()}#r(e){let t=this.#t[0][this.routeIndex]?.[1][e],n=this.#i(t);return n&&Bn(n)}#s(){let e={},t=Object.keys(this.#t[0][this.routeIndex]?.[1]??{});for(let n of t){let r=this.#i(this.#t[0][this.routeIndex][1][n]);r!==void 0&&(e[n]=Bn(r))}return e}#i(e){
    return this.#t[1]?this.#t[1][e]:e}query(e){return So(this.url,e)}queries(e){return xo(this.url,e)}header(e){if(e)return this.raw.headers.get(e)??void 0;let t=Object.create(null);return this.raw.headers.forEach((n,r)=>{t[r]=n}),t}async parseBody(e){return _o(this,e)}#n=e=>{let{bodyCache:t,raw:n}=this,r=t[e];if(r)return r;let s=n.headers.get("content-type");if(e==="text")return t.text??=!t.arrayBuffer&&s&&Cl.test(s)?n.text():this.#n("arrayBuffer").then(o=>new TextDecoder().decode(o));let i=t.arrayBuffer??=
    t.text?t.text.then(o=>new TextEncoder().encode(o).buffer):n.arrayBuffer();return e==="arrayBuffer"?i:t[e]??=i.then(o=>new Response(o,{headers:s?{"Content-Type":s}:void 0})[e]())};json(){return this.#n("text").then(e=>JSON.parse(e))}text(){return this.#n("text")}arrayBuffer(){return this.#n("arrayBuffer")}bytes(){return this.#n("arrayBuffer").then(e=>new Uint8Array(e))}blob(){return this.#n("blob")}formData(){return this.#n("formData")}addValidatedData(e,t){(this.#e??={})[e]=t}valid(e){return this.#e?.[e]}get url(){
    return this.raw.url}get method(){return this.raw.method}get[Ro](){return this.#t}};var Io={Stringify:1,BeforeStream:2,Stream:3},Dl=(e,t)=>{let n=new String(e);return n.isEscaped=!0,n.callbacks=t,n};var fs=async(e,t,n,r,s)=>{typeof e=="object"&&!(e instanceof String)&&(e instanceof Promise||(e=e.toString()),e instanceof Promise&&(e=await e));let i=e.callbacks;if(!i?.length)return Promise.resolve(e);s?s[0]+=e:s=[e];let o=Promise.all(i.map(a=>a({phase:t,buffer:s,context:r}))).then(a=>Promise.all(a.filter(Boolean).map(u=>fs(u,t,!1,r,s))).then(()=>s[0]));return n?Dl(await o,i):o};var Ml="text/plain; charset=UTF-8",ps=(e,t)=>({"Content-Type":e,...t}),Xt=(e,t)=>new Response(e,t),To=class{#e;#t;errorHandler;env={};#r;finalized=!1;error;#s;#i;#n;#o;#a;#u;#l;#f;#p;constructor(e,t){this.#e=e,t&&(this.#i=t.executionCtx,this.env=t.env,this.#u=t.notFoundHandler,this.errorHandler=t.errorHandler,this.#p=t.path,this.#f=t.matchResult)}get req(){return this.#t??=new Po(this.#e,this.#p,this.#f),this.#t}get event(){if(this.#i&&"respondWith"in this.#i)return this.#i;throw Error("This con\
    text has no FetchEvent")}get executionCtx(){if(this.#i)return this.#i;throw Error("This context has no ExecutionContext")}get res(){return this.#n||=Xt(null,{headers:this.#l??=new Headers})}set res(e){if(this.#n&&e){e=Xt(e.body,e);for(let[t,n]of this.#n.headers.entries())if(t!=="content-type")if(t==="set-cookie"){let r=this.#n.headers.getSetCookie();e.headers.delete("set-cookie");for(let s of r)e.headers.append("set-cookie",s)}else e.headers.set(t,n)}this.#n=e,this.finalized=!0}get render(){return(...e)=>(this.#a??=
    t=>this.html(t),this.#a(...e))}get setLayout(){return e=>this.#o=e}get getLayout(){return()=>this.#o}get setRenderer(){return e=>{this.#a=e}}get header(){return(e,t,n)=>{this.finalized&&!this.#n.bodyUsed&&(this.#n=Xt(this.#n.body,this.#n));let r=this.#n?this.#n.headers:this.#l??=new Headers;t===void 0?r.delete(e):n?.append?r.append(e,t):r.set(e,t)}}get status(){return e=>{this.#s=e}}get set(){return(e,t)=>{this.#r??=new Map,this.#r.set(e,t)}}get get(){return e=>this.#r?this.#r.get(e):void 0}get var(){
    return this.#r?Object.fromEntries(this.#r):{}}#c(e,t,n){let r=this.#n?new Headers(this.#n.headers):this.#l;if(typeof t=="object"&&t.headers){r??=new Headers;for(let[i,o]of new Headers(t.headers))i==="set-cookie"?r.append(i,o):r.set(i,o)}if(n){if(!r){let i=0;for(let o in n)if(++i>1||typeof n[o]!="string"){r=new Headers;break}}if(r)for(let i in n){let o=n[i];if(typeof o=="string")r.set(i,o);else{r.delete(i);for(let a of o)r.append(i,a)}}}let s=typeof t=="number"?t:t?.status??this.#s;return Xt(e,{status:s,
    headers:r??n})}get newResponse(){return(...e)=>this.#c(...e)}get body(){return(e,t,n)=>this.#c(e,t,n)}get text(){return(e,t,n)=>!this.#l&&!this.#s&&!t&&!n&&!this.finalized?new Response(e):this.#c(e,t,ps(Ml,n))}get json(){return(e,t,n)=>{let r=JSON.stringify(e);if(r===void 0)throw new TypeError("Value is not JSON serializable");return this.#c(r,t,ps("application/json",n))}}get html(){return(e,t,n)=>{let r=s=>this.#c(s,t,ps("text/html; charset=UTF-8",n));return typeof e=="object"?fs(e,Io.Stringify,
    !1,{}).then(r):r(e)}}get redirect(){return(e,t)=>{let n=String(e);return this.header("Location",/[^\x00-\xFF]/.test(n)?encodeURI(n):n),this.newResponse(null,t??302)}}get notFound(){return()=>(this.#u??=()=>Xt(),this.#u(this))}};var Co=["get","post","put","delete","options","patch","query"];var bt=class extends Error{};var Do="__COMPOSED_HANDLER",Mo=Symbol.for("hono.handlerParts");var Nl=e=>e.text("404 Not Found",404),No=(e,t)=>{if("getResponse"in e){let n=e.getResponse();return t.newResponse(n.body,n)}return console.error(e),t.text("Internal Server Error",500)},jo=class $o{get;post;put;delete;options;patch;query;all;on;use;router;getPath;_basePath="/";#e="/";routes=[];constructor(t={}){[...Co,"all"].forEach(s=>{this[s]=(i,...o)=>{let a=s.toUpperCase();return typeof i=="string"?this.#e=i:this.#s(a,this.#e,i),o.forEach(u=>{this.#s(a,this.#e,u)}),this}}),this.on=(s,i,...o)=>{
    for(let a of[i].flat()){this.#e=a;for(let u of[s].flat()){let c=u.toUpperCase();for(let l of o)this.#s(c,this.#e,l)}}return this},this.use=(s,...i)=>(typeof s=="string"?this.#e=s:(this.#e="*",i.unshift(s)),i.forEach(o=>{this.#s("ALL",this.#e,o)}),this);let{strict:n,...r}=t;Object.assign(this,r),this.getPath=n??!0?t.getPath??cs:wo}#t(){let t=new $o({router:this.router,getPath:this.getPath});return t.errorHandler=this.errorHandler,t.#r=this.#r,t.routes=this.routes,t}#r=Nl;errorHandler=No;route(t,n){
    let r=this.basePath(t);return n.routes.map(s=>{let i;n.errorHandler===No?i=s.handler:(i=async(o,a)=>{let u=o,c=o.errorHandler;u.errorHandler=n.errorHandler;try{return(await os([],n.errorHandler)(o,()=>s.handler(o,a))).res}finally{u.errorHandler=c}},i[Do]=s.handler),r.#s(s.method,s.path,i,s.basePath)}),this}basePath(t){let n=this.#t();return n._basePath=gt(this._basePath,t),n}onError=t=>(this.errorHandler=t,this);notFound=t=>(this.#r=t,this);#s(t,n,r,s){let i=r[Mo];if(i){i.forEach(a=>this.#s(t,n,
    a,s));return}n=gt(this._basePath,n);let o={basePath:s!==void 0?gt(this._basePath,s):this._basePath,path:n,method:t,handler:r};this.router.add(t,n,[r,o]),this.routes.push(o)}#i(t,n){let r=is(t);return n.error=r,this.errorHandler(r,n)}#n(t,n,r,s){if(s==="HEAD")return(async()=>new Response(null,await this.#n(t,n,r,"GET")))();let i=this.getPath(t,{env:r}),o=this.router.match(s,i),a=new To(t,{path:i,matchResult:o,env:r,executionCtx:n,notFoundHandler:this.#r,errorHandler:this.errorHandler});if(o[0].length===
    1){let c;try{c=o[0][0][0][0](a,async()=>{a.res=await this.#r(a)})}catch(l){return this.#i(l,a)}return c instanceof Promise?c.then(l=>l||(a.finalized?a.res:this.#r(a))).catch(l=>this.#i(l,a)):c??this.#r(a)}let u=os(o[0],this.errorHandler,this.#r);return(async()=>{try{let c=await u(a);if(!c.finalized)throw new Error("Context is not finalized. Did you forget to return a Response object or `await next()`?");return c.res}catch(c){return this.#i(c,a)}})()}fetch=(t,...n)=>this.#n(t,n[1],n[0],t.method);request=(t,n,r,s)=>t instanceof
    Request?this.fetch(n?new Request(t,n):t,r,s):(t=t.toString(),this.fetch(new Request(/^https?:\/\//.test(t)?t:`http://localhost${gt("/",t)}`,n),r,s))};var Lo=e=>/\/:__proto__(?!\w)/.test(e);var jl=Object.create(null),Fo=class{name="PatternRouter";#e=[];add(e,t,n){if(Lo(t))throw new bt(t);let r=t,s=t.endsWith("/*")?"(?:$|/)":t.endsWith("*")?"":t.endsWith("/")?"/$":"$";if(t=t.replace(/\*$/,""),t.at(-1)==="?"){let o=t.slice(0,-1).replace(/\/[^/]+$/,"")||"/";if(o.endsWith("*"))throw new bt(t);t=t.slice(0,-1),this.add(e,o,n)}let i=(t.match(/\/?(:\w+(?:{(?:(?:{[\d,]+})|[^}])+})?)|\/?[^\/\?]+/g)||[]).map(o=>{let a=o.match(/^\/:([^{]+)(?:{(.*)})?/);if(a?.[2]&&(a[2].startsWith("^")||/^(?:\\.|[^\\])*?(?:\\[1-9k]|\(\?<[^=!])/.
    test(a[2])))throw new bt(r);return a?`/(?<${a[1]}>${a[2]||"[^/]+"})`:o==="/*"?"/[^/]+":o.endsWith("*")?o.slice(0,-1).replace(/[.\\+*[^\]$()]/g,"\\$&")+"[^/]*":o.replace(/[.\\+*[^\]$()]/g,"\\$&")});try{this.#e.push([new RegExp(`^${i.join("")}${s}`),e,n])}catch{throw new bt(r)}}match(e,t){let n=[];for(let r=0,s=this.#e.length;r<s;r++){let[i,o,a]=this.#e[r];if(o===e||o==="ALL"){let u=i.exec(t);u&&n.push([a,u.groups||jl])}}return[n]}};var Uo=class extends jo{constructor(e={}){super(e),this.router=new Fo}};var Vn,$l={lang:void 0,message:void 0,abortEarly:void 0,abortPipeEarly:void 0};function qo(e){return!e&&!Vn?$l:{lang:e?.lang??Vn?.lang,message:e?.message,abortEarly:e?.abortEarly??Vn?.abortEarly,abortPipeEarly:e?.abortPipeEarly??Vn?.abortPipeEarly}}var Ll;function Fl(e){return Ll?.get(e)}var Ul;function Bl(e){return Ul?.get(e)}var ql;function Vl(e,t){return ql?.get(e)?.get(t)}function Ie(e){let t=typeof e;return t==="string"?`"${e}"`:t==="number"||t==="bigint"||t==="boolean"?`${e}`:t==="object"||t==="function"?(e&&Object.getPrototypeOf(e)?.constructor?.name)??"null":t}function _(e,t,n,r,s){let i=s&&"input"in s?s.input:n.value,o=s?.expected??e.expects??null,a=s?.received??Ie(i),u={kind:e.kind,type:e.type,input:i,expected:o,received:a,message:`Invalid ${t}: ${o?`Expected ${o} but r`:"R"}eceived ${a}`,requirement:e.requirement,path:s?.path,issues:s?.issues,lang:r.lang,abortEarly:r.
    abortEarly,abortPipeEarly:r.abortPipeEarly},c=e.kind==="schema",l=s?.message??e.message??Vl(e.reference,u.lang)??(c?Bl(u.lang):null)??r.message??Fl(u.lang);l!==void 0&&(u.message=typeof l=="function"?l(u):l),c&&(n.typed=!1),n.issues?n.issues.push(u):n.issues=[u]}function Wl(e,t){return e===t||Number.isNaN(e)&&Number.isNaN(t)}function Vo(e,t){return Object.prototype.hasOwnProperty.call(e,t)&&t!=="__proto__"&&t!=="prototype"&&t!=="constructor"}function Hl(e,t){return Number.isNaN(e)&&Number.isNaN(t)||e<=t&&e>=t}function ds(e,t){let n=[...new Set(e)];return n.length>1?`(${n.join(` ${t} `)})`:n[0]??"never"}function q(e){return e["~standard"]={version:1,vendor:"valibot",validate:t=>e["~run"]({value:t},qo())},e}function Wo(e){if(e.path){let t="",n="";for(let r of e.path)if(typeof r.key=="string"||typeof r.key=="number")t+=`${n}${r.key}`,n=".";else return null;return t}return null}var vm=new RegExp("^(?:[\\u{1F1E6}-\\u{1F1FF}]{2}|\\u{1F3F4}[\\u{E0061}-\\u{E007A}]{2}[\\u{E0030}-\\u{E0039}\\u{E0061}-\\u{E007A}]{1,3}\\u{E007F}|(?:\\p{Emoji}\\uFE0F\\u20E3?|\\p{Emoji_Modifier_Base}\\p{Emoji_Modifier}?|(?![\\p{Emoji_Modifier_Base}\\u{1F1E6}-\\u{1F1FF}])\\p{Emoji_Presentation})(?:\\u200D(?:\\p{Emoji}\\uFE0F\\u20E3?|\\p{Emoji_Modifier_Base}\\p{Emoji_Modifier}?|(?![\\p{Emoji_Modifier_Base}\\u{1F1E6}-\\u{1F1FF}])\\p{Emoji_Presentation}))*)+$","u");var Kl=/^\d{4}-(?:0[1-9]|1[0-2])-(?:[12]\d|0[1-9]|3[01])$/u;var Jl=/^(?:[\da-f]{8}-[\da-f]{4}-[1-8][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}|0{8}-0{4}-0{4}-0{4}-0{12}|f{8}-f{4}-f{4}-f{4}-f{12})$/iu;function M(e,t){return{kind:"validation",type:"check",reference:M,async:!1,expects:null,requirement:e,message:t,"~run"(n,r){return n.typed&&!this.requirement(n.value)&&_(this,"input",n,r),n}}}function wt(e){return{kind:"validation",type:"integer",reference:wt,async:!1,expects:null,requirement:Number.isInteger,message:e,"~run"(t,n){return t.typed&&!this.requirement(t.value)&&_(this,"integer",t,n),t}}}function hs(e){return{kind:"validation",type:"iso_date",reference:hs,async:!1,expects:null,requirement:Kl,message:e,"~run"(t,n){return t.typed&&!this.requirement.test(t.value)&&_(this,"date",t,n),t}}}function ms(e,t){return{kind:"validation",type:"max_length",reference:ms,async:!1,expects:`<=${e}`,requirement:e,message:t,"~run"(n,r){return n.typed&&n.value.length>this.requirement&&_(this,"length",n,r,{received:`${n.value.length}`}),n}}}function Wn(e,t){return{kind:"validation",type:"max_value",reference:Wn,async:!1,expects:`<=${e instanceof Date?e.toJSON():Ie(e)}`,requirement:e,message:t,"~run"(n,r){return n.typed&&!(n.value<=this.requirement)&&_(this,"value",n,r,{received:n.value instanceof Date?n.value.toJSON():Ie(n.value)}),n}}}function Hn(e,t){return{kind:"validation",type:"min_length",reference:Hn,async:!1,expects:`>=${e}`,requirement:e,message:t,"~run"(n,r){return n.typed&&n.value.length<this.requirement&&_(this,"length",n,r,{received:`${n.value.length}`}),n}}}function Yt(e,t){return{kind:"validation",type:"min_value",reference:Yt,async:!1,expects:`>=${e instanceof Date?e.toJSON():Ie(e)}`,requirement:e,message:t,"~run"(n,r){return n.typed&&!(n.value>=this.requirement)&&_(this,"value",n,r,{received:n.value instanceof Date?n.value.toJSON():Ie(n.value)}),n}}}function Zt(e){return{kind:"validation",type:"non_empty",reference:Zt,async:!1,expects:"!0",message:e,"~run"(t,n){return t.typed&&t.value.length===0&&_(this,"length",t,n,{received:"0"}),t}}}function ys(e,t){return{kind:"validation",type:"not_value",reference:ys,async:!1,expects:e instanceof Date?`!${e.toJSON()}`:`!${Ie(e)}`,requirement:e,message:t,"~run"(n,r){return n.typed&&Hl(this.requirement,n.value)&&_(this,"value",n,r,{received:n.value instanceof Date?n.value.toJSON():Ie(n.value)}),n}}}function vs(e){return{kind:"validation",type:"raw_check",reference:vs,async:!1,expects:null,"~run"(t,n){return e({dataset:t,config:n,addIssue:r=>_(this,r?.label??"input",t,n,r)}),t}}}function gs(e){return{kind:"transformation",type:"raw_transform",reference:gs,async:!1,"~run"(t,n){let r=e({dataset:t,config:n,addIssue:s=>_(this,s?.label??"input",t,n,s),NEVER:null});return t.issues?t.typed=!1:t.value=r,t}}}function U(e,t){return{kind:"validation",type:"regex",reference:U,async:!1,expects:`${e}`,requirement:e,message:t,"~run"(n,r){return n.typed&&!this.requirement.test(n.value)&&_(this,"format",n,r),n}}}function bs(){return{kind:"transformation",type:"to_lower_case",reference:bs,async:!1,"~run"(e){return e.value=e.value.toLowerCase(),e}}}function tt(e){return{kind:"transformation",type:"transform",reference:tt,async:!1,operation:e,"~run"(t){return t.value=this.operation(t.value),t}}}function Qt(){return{kind:"transformation",type:"trim",reference:Qt,async:!1,"~run"(e){return e.value=e.value.trim(),e}}}function ws(e){return{kind:"validation",type:"uuid",reference:ws,async:!1,expects:null,requirement:Jl,message:e,"~run"(t,n){return t.typed&&!this.requirement.test(t.value)&&_(this,"UUID",t,n),t}}}var Ho={abortEarly:!0};function Es(e,t,n){return typeof e.fallback=="function"?e.fallback(t,n):e.fallback}function Ko(e,t){return{...e,"~run"(n,r){let s=n.issues&&[...n.issues];if(n=e["~run"](n,r),n.issues){for(let i of n.issues)if(!s?.includes(i)){let o=n.value;for(let a of t){let u=o[a],c={type:"unknown",origin:"value",input:o,key:a,value:u};if(i.path?i.path.push(c):i.path=[c],!u)break;o=u}}}return n}}}function en(e,t,n){return typeof e.default=="function"?e.default(t,n):e.default}function Et(e,t){return!e["~run"]({value:t},Ho).issues}function N(e,t){return q({kind:"schema",type:"array",reference:N,expects:"Array",async:!1,item:e,message:t,"~run"(n,r){let s=n.value;if(Array.isArray(s)){n.typed=!0,n.value=[];for(let i=0;i<s.length;i++){let o=s[i],a=this.item["~run"]({value:o},r);if(a.issues){let u={type:"array",origin:"value",input:s,key:i,value:o};for(let c of a.issues)c.path?c.path.unshift(u):c.path=[u],n.issues?.push(c);if(n.issues||(n.issues=a.issues),r.abortEarly){n.typed=!1;break}}a.typed||(n.typed=!1),n.value.push(a.value)}}else
    _(this,"type",n,r);return n}})}function J(e){return q({kind:"schema",type:"boolean",reference:J,expects:"boolean",async:!1,message:e,"~run"(t,n){return typeof t.value=="boolean"?t.typed=!0:_(this,"type",t,n),t}})}function Fe(e,t){return q({kind:"schema",type:"custom",reference:Fe,expects:"unknown",async:!1,check:e,message:t,"~run"(n,r){return this.check(n.value)?n.typed=!0:_(this,"type",n,r),n}})}function V(e,t){return q({kind:"schema",type:"literal",reference:V,expects:Ie(e),async:!1,literal:e,message:t,"~run"(n,r){return Wl(n.value,this.literal)?n.typed=!0:_(this,"type",n,r),n}})}function tn(e,t){return q({kind:"schema",type:"loose_object",reference:tn,expects:"Object",async:!1,entries:e,message:t,"~run"(n,r){let s=n.value;if(s&&typeof s=="object"){n.typed=!0,n.value={};for(let i in this.entries){let o=this.entries[i],a=i in s;if(a||(o.type==="exact_optional"||o.type==="optional"||o.type===
    "nullish")&&o.default!==void 0){let u=a?s[i]:en(o),c=o["~run"]({value:u},r);if(c.issues){let l={type:"object",origin:"value",input:s,key:i,value:u};for(let f of c.issues)f.path?f.path.unshift(l):f.path=[l],n.issues?.push(f);if(n.issues||(n.issues=c.issues),r.abortEarly){n.typed=!1;break}}c.typed||(n.typed=!1),n.value[i]=c.value}else if(o.fallback!==void 0)n.value[i]=Es(o);else if(o.type!=="exact_optional"&&o.type!=="optional"&&o.type!=="nullish"&&(_(this,"key",n,r,{input:void 0,expected:`"${i}"`,
    path:[{type:"object",origin:"key",input:s,key:i,value:s[i]}]}),r.abortEarly))break}if(!n.issues||!r.abortEarly)for(let i in s)Vo(s,i)&&!Object.prototype.hasOwnProperty.call(this.entries,i)&&(n.value[i]=s[i])}else _(this,"type",n,r);return n}})}function Ss(e,t,n){return q({kind:"schema",type:"map",reference:Ss,expects:"Map",async:!1,key:e,value:t,message:n,"~run"(r,s){let i=r.value;if(i instanceof Map){r.typed=!0,r.value=new Map;for(let[o,a]of i){let u=this.key["~run"]({value:o},s);if(u.issues){let l={type:"map",origin:"key",input:i,key:o,value:a};for(let f of u.issues)f.path?f.path.unshift(l):f.path=[l],r.issues?.push(f);if(r.issues||(r.issues=u.issues),s.abortEarly){r.typed=!1;break}}let c=this.value["~run"]({value:a},s);if(c.issues){
    let l={type:"map",origin:"value",input:i,key:o,value:a};for(let f of c.issues)f.path?f.path.unshift(l):f.path=[l],r.issues?.push(f);if(r.issues||(r.issues=c.issues),s.abortEarly){r.typed=!1;break}}(!u.typed||!c.typed)&&(r.typed=!1),r.value.set(u.value,c.value)}}else _(this,"type",r,s);return r}})}function I(e,t){return q({kind:"schema",type:"nullish",reference:I,expects:`(${e.expects} | null | undefined)`,async:!1,wrapped:e,default:t,"~run"(n,r){return(n.value===null||n.value===void 0)&&(this.default!==void 0&&(n.value=en(this,n,r)),n.value===null||n.value===void 0)?(n.typed=!0,n):this.wrapped["~run"](n,r)}})}function St(e){return q({kind:"schema",type:"number",reference:St,expects:"number",async:!1,message:e,"~run"(t,n){return typeof t.value=="number"&&!isNaN(t.value)?t.typed=!0:_(this,"type",t,n),t}})}function E(e,t){return q({kind:"schema",type:"object",reference:E,expects:"Object",async:!1,entries:e,message:t,"~run"(n,r){let s=n.value;if(s&&typeof s=="object"){n.typed=!0,n.value={};for(let i in this.entries){let o=this.entries[i],a=i in s;if(a||(o.type==="exact_optional"||o.type==="optional"||o.type===
    "nullish")&&o.default!==void 0){let u=a?s[i]:en(o),c=o["~run"]({value:u},r);if(c.issues){let l={type:"object",origin:"value",input:s,key:i,value:u};for(let f of c.issues)f.path?f.path.unshift(l):f.path=[l],n.issues?.push(f);if(n.issues||(n.issues=c.issues),r.abortEarly){n.typed=!1;break}}c.typed||(n.typed=!1),n.value[i]=c.value}else if(o.fallback!==void 0)n.value[i]=Es(o);else if(o.type!=="exact_optional"&&o.type!=="optional"&&o.type!=="nullish"&&(_(this,"key",n,r,{input:void 0,expected:`"${i}"`,
    path:[{type:"object",origin:"key",input:s,key:i,value:s[i]}]}),r.abortEarly))break}}else _(this,"type",n,r);return n}})}function b(e,t){return q({kind:"schema",type:"optional",reference:b,expects:`(${e.expects} | undefined)`,async:!1,wrapped:e,default:t,"~run"(n,r){return n.value===void 0&&(this.default!==void 0&&(n.value=en(this,n,r)),n.value===void 0)?(n.typed=!0,n):this.wrapped["~run"](n,r)}})}function ae(e,t){return q({kind:"schema",type:"picklist",reference:ae,expects:ds(e.map(Ie),"|"),async:!1,options:e,message:t,"~run"(n,r){return this.options.includes(n.value)?n.typed=!0:_(this,"type",n,r),n}})}function xs(e,t,n){return q({kind:"schema",type:"record",reference:xs,expects:"Object",async:!1,key:e,value:t,message:n,"~run"(r,s){let i=r.value;if(i&&typeof i=="object"){r.typed=!0,r.value={};for(let o in i)if(Vo(i,o)){let a=i[o],u=this.key["~run"]({value:o},s);if(u.issues){let l={type:"object",origin:"key",input:i,key:o,value:a};for(let f of u.issues)f.path=[l],r.issues?.push(f);if(r.issues||(r.issues=u.issues),s.abortEarly){r.typed=!1;break}}let c=this.value["~run"]({value:a},s);if(c.issues){
    let l={type:"object",origin:"value",input:i,key:o,value:a};for(let f of c.issues)f.path?f.path.unshift(l):f.path=[l],r.issues?.push(f);if(r.issues||(r.issues=c.issues),s.abortEarly){r.typed=!1;break}}(!u.typed||!c.typed)&&(r.typed=!1),u.typed&&(r.value[u.value]=c.value)}}else _(this,"type",r,s);return r}})}function A(e,t){return q({kind:"schema",type:"strict_object",reference:A,expects:"Object",async:!1,entries:e,message:t,"~run"(n,r){let s=n.value;if(s&&typeof s=="object"){n.typed=!0,n.value={};for(let i in this.entries){let o=this.entries[i],a=i in s;if(a||(o.type==="exact_optional"||o.type==="optional"||o.type==="nullish")&&o.default!==void 0){let u=a?s[i]:en(o),c=o["~run"]({value:u},r);if(c.issues){let l={type:"object",origin:"value",input:s,key:i,value:u};for(let f of c.issues)f.path?f.path.unshift(
    l):f.path=[l],n.issues?.push(f);if(n.issues||(n.issues=c.issues),r.abortEarly){n.typed=!1;break}}c.typed||(n.typed=!1),n.value[i]=c.value}else if(o.fallback!==void 0)n.value[i]=Es(o);else if(o.type!=="exact_optional"&&o.type!=="optional"&&o.type!=="nullish"&&(_(this,"key",n,r,{input:void 0,expected:`"${i}"`,path:[{type:"object",origin:"key",input:s,key:i,value:s[i]}]}),r.abortEarly))break}if(!n.issues||!r.abortEarly){for(let i in s)if(!Object.prototype.hasOwnProperty.call(this.entries,i)){_(this,
    "key",n,r,{input:i,expected:"never",path:[{type:"object",origin:"key",input:s,key:i,value:s[i]}]});break}}}else _(this,"type",n,r);return n}})}function w(e){return q({kind:"schema",type:"string",reference:w,expects:"string",async:!1,message:e,"~run"(t,n){return typeof t.value=="string"?t.typed=!0:_(this,"type",t,n),t}})}function Bo(e){let t;if(e)for(let n of e)if(t)for(let r of n.issues)t.push(r);else t=n.issues;return t}function Ue(e,t){return q({kind:"schema",type:"union",reference:Ue,expects:ds(e.map(n=>n.expects),"|"),async:!1,options:e,message:t,"~run"(n,r){let s,i,o;for(let a of this.options){let u=a["~run"]({value:n.value},r);if(u.typed)if(u.issues)i?i.push(u):i=[u];else{s=u;break}else o?o.push(u):o=[u]}if(s)return s;if(i){if(i.length===1)return i[0];_(this,"type",n,r,{issues:Bo(i)}),n.typed=!0}else{if(o?.
    length===1)return o[0];_(this,"type",n,r,{issues:Bo(o)})}return n}})}function pe(){return q({kind:"schema",type:"unknown",reference:pe,expects:"unknown",async:!1,"~run"(e){return e.typed=!0,e}})}function nn(e,t,n){return q({kind:"schema",type:"variant",reference:nn,expects:"Object",async:!1,key:e,options:t,message:n,"~run"(r,s){let i=r.value;if(i&&typeof i=="object"){let o,a=0,u=this.key,c=[],l=(f,p)=>{for(let m of f.options){if(m.type==="variant")l(m,new Set(p).add(m.key));else{let d=!0,y=0;for(let h of p){let v=m.entries[h];if(h in i?v["~run"]({typed:!1,value:i[h]},
    Ho).issues:v.type!=="exact_optional"&&v.type!=="optional"&&v.type!=="nullish"){d=!1,u!==h&&(a<y||a===y&&h in i&&!(u in i))&&(a=y,u=h,c=[]),u===h&&c.push(m.entries[h].expects);break}y++}if(d){let h=m["~run"]({value:i},s);(!o||!o.typed&&h.typed)&&(o=h)}}if(o&&!o.issues)break}};if(l(this,new Set([this.key])),o)return o;_(this,"type",r,s,{input:i[u],expected:ds(c,"|"),path:[{type:"object",origin:"value",input:i,key:u,value:i[u]}]})}else _(this,"type",r,s);return r}})}function S(...e){return q({...e[0],pipe:e,"~run"(t,n){for(let r of e)if(r.kind!=="metadata"){if(t.issues&&(r.kind==="schema"||r.kind==="transformation")){t.typed=!1;break}(!t.issues||!n.abortEarly&&!n.abortPipeEarly)&&(t=r["~run"](t,n))}return t}})}function Be(e,t,n){let r=e["~run"]({value:t},qo(n));return{typed:r.typed,success:!r.issues,output:r.value,issues:r.issues}}function Jo(e){return e.wrapped}var rn={"unknown-cluster":401,"caller-refused":401,"review-invalid":400,"review-too-large":413,"rate-limited":429,"worker-busy":503,"registry-invalid":503,"rule-not-shipped":503,"secret-missing":503,"secret-invalid":503,"read-unreachable":503,"read-timeout":503,"read-unauthorized":503,"read-forbidden":503,"read-throttled":503,"read-untrusted":503,"read-redirected":503,"read-error":503,"read-invalid":503,"read-too-large":503,"internal-error":500},k=class extends Error{reason;retryAfterMs;constructor(t,n,r){
    super(n),this.reason=t,this.retryAfterMs=r}},de=e=>e instanceof k?e:new k("internal-error",e instanceof Error?e.name:typeof e);function Go({reason:e,message:t}){let n=rn[e];return n===401?new Response(`unauthorized
    `,{status:n}):new Response(n<500?`${e}: ${t}
    `:`${e}
    `,{status:n})}function zo({reason:e,message:t}){let n=rn[e],r={apiVersion:"v1",kind:"Status",status:"Failure",code:n,message:`${e}: ${t}`};return Response.json(r,{status:n})}var Kn=new TextEncoder,Jn=new TextDecoder,Gn=new TextDecoder("utf-8",{fatal:!0}),bm=2**32;function Xo(...e){let t=e.reduce((s,{length:i})=>s+i,0),n=new Uint8Array(t),r=0;for(let s of e)n.set(s,r),r+=s.length;return n}var Gl=/[^\x00-\x7f]/;function xt(e){if(typeof e=="string"&&e.length>=128){if(Gl.test(e))throw new TypeError("non-ASCII string encountered in encode()");return Kn.encode(e)}let t=new Uint8Array(e.length);for(let n=0;n<e.length;n++){let r=e.charCodeAt(n);if(r>127)throw new TypeError("non-ASCII string encountered in encode()");t[n]=r}return t}function Yo(e,t=!1){if(Uint8Array.fromBase64)return Uint8Array.fromBase64(e,{alphabet:t?"base64url":"base64"});if(t){if(e.includes("+")||e.includes("/"))throw new TypeError("Invalid base64url");e=e.replace(/-/g,"+").replace(/_/g,"/")}let n=atob(e),r=new Uint8Array(n.length);for(let s=0;s<n.length;s++)r[s]=n.charCodeAt(s);return r}var rt={};Bc(rt,{JOSEAlgNotAllowed:()=>sn,JOSEError:()=>H,JOSENotSupported:()=>he,JWEDecryptionFailed:()=>Rs,JWEInvalid:()=>ks,JWKInvalid:()=>As,JWKSInvalid:()=>nt,JWKSMultipleMatchingKeys:()=>an,JWKSNoMatchingKey:()=>on,JWKSTimeout:()=>Os,JWSInvalid:()=>W,JWSSignatureVerificationFailed:()=>kt,JWTClaimValidationFailed:()=>ge,JWTExpired:()=>Rt,JWTInvalid:()=>qe});var H=class extends Error{static code="ERR_JOSE_GENERIC";code="ERR_JOSE_GENERIC";constructor(t,n){super(t,n),this.name=this.constructor.
    name,Error.captureStackTrace?.(this,this.constructor)}},ge=class extends H{static code="ERR_JWT_CLAIM_VALIDATION_FAILED";code="ERR_JWT_CLAIM_VALIDATION_FAILED";claim;reason;payload;constructor(t,n,r="unspecified",s="unspecified"){super(t,{cause:{claim:r,reason:s,payload:n}}),this.claim=r,this.reason=s,this.payload=n}},Rt=class extends H{static code="ERR_JWT_EXPIRED";code="ERR_JWT_EXPIRED";claim;reason;payload;constructor(t,n,r="unspecified",s="unspecified"){super(t,{cause:{claim:r,reason:s,payload:n}}),
    this.claim=r,this.reason=s,this.payload=n}},sn=class extends H{static code="ERR_JOSE_ALG_NOT_ALLOWED";code="ERR_JOSE_ALG_NOT_ALLOWED"},he=class extends H{static code="ERR_JOSE_NOT_SUPPORTED";code="ERR_JOSE_NOT_SUPPORTED"},Rs=class extends H{static code="ERR_JWE_DECRYPTION_FAILED";code="ERR_JWE_DECRYPTION_FAILED";constructor(t="decryption operation failed",n){super(t,n)}},ks=class extends H{static code="ERR_JWE_INVALID";code="ERR_JWE_INVALID"},W=class extends H{static code="ERR_JWS_INVALID";code="\
    ERR_JWS_INVALID"},qe=class extends H{static code="ERR_JWT_INVALID";code="ERR_JWT_INVALID"},As=class extends H{static code="ERR_JWK_INVALID";code="ERR_JWK_INVALID"},nt=class extends H{static code="ERR_JWKS_INVALID";code="ERR_JWKS_INVALID"},on=class extends H{static code="ERR_JWKS_NO_MATCHING_KEY";code="ERR_JWKS_NO_MATCHING_KEY";constructor(t="no applicable key found in the JSON Web Key Set",n){super(t,n)}},an=class extends H{[Symbol.asyncIterator]=async function*(){};static code="ERR_JWKS_MULTIPL\
    E_MATCHING_KEYS";code="ERR_JWKS_MULTIPLE_MATCHING_KEYS";constructor(t="multiple matching keys found in the JSON Web Key Set",n){super(t,n)}},Os=class extends H{static code="ERR_JWKS_TIMEOUT";code="ERR_JWKS_TIMEOUT";constructor(t="request timed out",n){super(t,n)}},kt=class extends H{static code="ERR_JWS_SIGNATURE_VERIFICATION_FAILED";code="ERR_JWS_SIGNATURE_VERIFICATION_FAILED";constructor(t="signature verification failed",n){super(t,n)}};var zl="The input to be decoded is not correctly encoded.";function un(e){try{return Yo(typeof e=="string"?e:Jn.decode(e),!0)}catch(t){throw new TypeError(zl,{cause:t})}}function Ve(e){if(typeof e!="object"||e===null||Object.prototype.toString.call(e)!=="[object Object]")return!1;let t=Object.getPrototypeOf(e);return t===null||Object.getPrototypeOf(t)===null}function Zo(e){return Ve(e)&&Array.isArray(e.keys)&&Array.from(e.keys).every(Ve)}function Qo(...e){let t=new Set;for(let n of e)if(n)for(let r of Object.keys(n)){if(t.has(r))return!1;t.add(r)}return!0}function _s(e,t,n){try{return un(e)}catch(r){throw new n(`Failed to base64url decode the ${t}`,{cause:r})}}function ea(e,t,n){try{return xt(e)}catch(r){throw new n(`The ${t} is not a valid base64url string`,{cause:r})}}function ta(e,t,n){let r;try{r=JSON.parse(Gn.decode(un(e)))}catch(s){throw new t(n,{cause:s})}if(!Ve(r))throw new t(n);return r}var na={__proto__:null,b64:!0};function ra(e,t){if(t!==void 0&&(!Array.isArray(t)||t.some(n=>typeof n!="string")))throw new TypeError(`"${e}" option must be an array of strings`);return t===void 0?void 0:new Set(t)}function sa(e,t,n,r,s){if(s.crit!==void 0&&r?.crit===void 0)throw new e('"crit" (Critical) Header Parameter MUST be integrity protected');if(!r||r.crit===void 0)return[];if(!Array.isArray(r.crit)||r.crit.length===0||r.crit.some(o=>typeof o!="string"||o.length===0))throw new e('"crit" (Critical) Header Parameter MUST be an array of non-empty strings when present');let i=n===void 0?t:{__proto__:null,...n,...t};for(let o of r.crit){if(!(o in i))throw new he(`Extension Header Parameter "${o}" is not\
     recognized`);if(!Object.hasOwn(s,o)||s[o]===void 0)throw new e(`Extension Header Parameter "${o}" is missing`);if(i[o]&&(!Object.hasOwn(r,o)||r[o]===void 0))throw new e(`Extension Header Parameter "${o}" MUST be integrity protected`)}return r.crit}function ia(e,t){if(t.includes("b64")){let n=e.b64;if(typeof n!="boolean")throw new W('The "b64" (base64url-encode payload) Header Parameter must be a boolean');return n}return!0}var Xl=e=>e[Symbol.toStringTag],Yl=(e,t,n)=>{let{alg:r}=e;if(t.use!==void 0){let s=n==="sign"||n==="verify"?"sig":"enc";if(t.use!==s)throw new TypeError(`Invalid key for this operation, its "use" must be "${s}" when present`)}if(t.kty==="AKP"&&t.alg===void 0)throw new TypeError('missing "alg" (Algorithm) Parameter value');if(t.alg!==void 0&&t.alg!==r)throw new TypeError(`Invalid key for this operation, its "alg" must be "${r}" when present`);if(Array.isArray(t.key_ops)){let s=n==="encrypt"||n===
    "decrypt"?e.ops?.[n==="encrypt"?0:1]:n;if(s&&!t.key_ops.includes(s))throw new TypeError(`Invalid key for this operation, its "key_ops" must include "${s}" when present`)}};async function aa(e,t,n){let{alg:r,secret:s}=e,i=n==="decrypt"||n==="sign";if(s&&t instanceof Uint8Array)return t;let o,a;if(Ve(t)){if(o=sf(t),typeof o.kty!="string")throw oa(r,t,s);if(!(s?o.kty==="oct"&&typeof o.k=="string":o.kty!=="oct"&&(i?o.kty==="AKP"&&typeof o.priv=="string"||typeof o.d=="string":o.d===void 0&&o.priv===void 0)))
    throw new TypeError(s?'JSON Web Key for symmetric algorithms must have JWK "kty" (Key Type) equal to "oct" and the JWK "k" (Key Value) present':`JSON Web Key for this operation must be a ${i?"private":"public"} JWK`);if(Yl(e,o,n),o.kty==="oct")return un(o.k);if(!Object.isFrozen(t)){let{key_ops:l}=t;Array.isArray(l)&&Object.freeze(l),Object.freeze(t)}}else{if(!ef(t))throw oa(r,t,s);let l=s?"secret":i?"private":"public";if(t.type!==l&&(s||["secret","public","private"].includes(t.type)))throw new TypeError(
    `${Xl(t)} instances must be of type "${l}" for the ${r} algorithm`);if(ua(t))return t;if(a=t,a.type==="secret")return a.export()}Ps||=new WeakMap;let u=t,c=Ps.get(u);if(c?.[r])return c[r];if(c||Ps.set(u,c={}),a&&typeof a.toCryptoKey=="function"){let l=a.type==="public",f=Zl[a.asymmetricKeyDetails?.namedCurve],p=e.resolve?.({crv:f,asymmetricKeyType:a.asymmetricKeyType})??e.subtle;return c[r]=a.toCryptoKey(p,l,e.usages[l?0:1])}return o??=a.export({format:"jwk"}),o.alg=r,c[r]=await Ts(e,o)}var Ps,Zl={
    __proto__:null,prime256v1:"P-256",secp384r1:"P-384",secp521r1:"P-521"};var ua=e=>{if(e?.[Symbol.toStringTag]==="CryptoKey")return!0;try{return e instanceof CryptoKey}catch{return!1}},Ql=e=>e?.[Symbol.toStringTag]==="KeyObject",ef=e=>ua(e)||Ql(e);function tf(e,t,...n){if(n.length>2){let r=n.pop();e+=`one of type ${n.join(", ")}, or ${r}.`}else n.length===2?e+=`one of type ${n[0]} or ${n[1]}.`:e+=`of type ${n[0]}.`;return t==null?e+=` Received ${t}`:typeof t=="function"&&t.name?e+=` Received function ${t.name}`:typeof t=="object"&&t!=null&&t.constructor?.name&&(e+=` \
    Received an instance of ${t.constructor.name}`),e}function oa(e,t,n){let r=["CryptoKey","KeyObject","JSON Web Key"];return n&&r.push("Uint8Array"),new TypeError(tf(`Key for the ${e} algorithm must be `,t,...r))}var zn=(e,t="algorithm.name")=>new TypeError(`CryptoKey does not support this operation, its ${t} must be ${e}`);function nf(e,t){if(t&&!e.usages.includes(t))throw new TypeError(`CryptoKey does not support this operation, its usages must include ${t}.`)}function ca(e,t){let{modulusLength:n}=t.algorithm;if(typeof n!="number"||n<2048)throw new TypeError(
    `${e} requires key modulusLength to be 2048 bits or larger`)}function rf(e,t,n){let r=e.algorithm;if(r.name!==t.name)throw zn(t.name);if(t.hash&&r.hash?.name!==t.hash)throw zn(t.hash,"algorithm.hash");if(t.namedCurve&&r.namedCurve!==t.namedCurve)throw zn(t.namedCurve,"algorithm.namedCurve");if(t.length!==void 0&&r.length!==t.length)throw zn(t.length,"algorithm.length");nf(e,n)}function Is(e){return{__proto__:null,...e}}function sf(e){let t=Is(e);if(t.ext!==void 0&&typeof t.ext!="boolean")throw new TypeError(
    '"ext" (Extractable) Parameter must be a boolean');if(t.key_ops!==void 0){let n=t.key_ops,r=Array.isArray(n)?[...n]:void 0;if(!r||r.some(s=>typeof s!="string")||new Set(r).size!==r.length)throw new TypeError('"key_ops" (Key Operations) Parameter must be an array of unique strings');t.key_ops=r}return t}async function Ts(e,t,n){if(!e.kty.includes(t.kty))throw new he('Invalid or unsupported JWK "alg" (Algorithm) Parameter value');let r=e.resolve?.({kty:t.kty,crv:t.crv})??e.subtle,s=!!(t.d||t.priv),i={...t,ext:n??t.ext};return i.kty!=="AKP"&&delete i.alg,delete i.use,crypto.subtle.importKey("jwk",i,r,i.ext??!s,t.key_ops??e.usages[s?1:0])}async function la(e,t,n,r=!1){return e instanceof Uint8Array&&(e=await crypto.subtle.importKey("raw",e,t,r,[n])),rf(e,t,n),e}function fa(e){let t={__proto__:null};for(let n in e)t[n]={...e[n],alg:n};return t}var cn=[["verify"],["sign"]];function Cs(e){let t={name:"HMAC",hash:`SHA-${e}`};return{kty:["oct"],secret:!0,subtle:t,signing:t,usages:cn}}function At(e,t){let n={name:t?"RSA-PSS":"RSASSA-PKCS1-v1_5",hash:`SHA-${e}`};return{kty:["RSA"],subtle:n,signing:t?{...n,saltLength:t}:n,usages:cn,minRsaBits:2048}}function Ds(e,t){return{kty:["EC"],crv:e,rawKeyFormats:["raw"],subtle:{name:"ECDSA",namedCurve:e},signing:{name:"ECDSA",hash:`SHA-${t}`},usages:cn}}function pa(){let e={name:"Ed25519"};return{kty:[
    "OKP"],crv:"Ed25519",rawKeyFormats:["raw"],subtle:e,signing:e,usages:cn}}function Ms(e){let t={name:`ML-DSA-${e}`};return{kty:["AKP"],rawKeyFormats:["raw-public","raw-seed"],subtle:t,signing:t,usages:cn}}var Ns=fa({HS256:Cs(256),HS384:Cs(384),HS512:Cs(512),RS256:At(256),RS384:At(384),RS512:At(512),PS256:At(256,32),PS384:At(384,48),PS512:At(512,64),ES256:Ds("P-256",256),ES384:Ds("P-384",384),ES512:Ds("P-521",512),EdDSA:pa(),Ed25519:pa(),"ML-DSA-44":Ms(44),"ML-DSA-65":Ms(65),"ML-DSA-87":Ms(87)});function da(e){
    let t=typeof e=="string"?Ns[e]:void 0;if(!t)throw new he(`alg ${e} is not supported either by JOSE or your javascript runtime`);return t}function ha(e){return[e&&ra("algorithms",e.algorithms),e?.crit]}function of(e){return e===void 0?{}:ta(e,W,"JWS Protected Header is invalid")}function af(e){try{return xt(e)}catch(t){throw new W("JWS Compact Serialization payload must use only ASCII characters",{cause:t})}}async function uf(e,t,n,r,s){let{protected:i,header:o,payload:a}=e,u=s??of(i);if(!Qo(u,o))throw new W("JWS Protected and JWS Unprotected Header Parameter names must be disjoint");let c={...u,...o},l=ia(u,sa(W,na,t[1],u,c)),{alg:f}=c;if(typeof f!="string"||!f)throw new W('JWS "alg" (Algorithm) Header Parameter missing or invalid');if(t[0]&&!t[0].has(f))throw new sn('\
    "alg" (Algorithm) Header Parameter value not allowed');if(l){if(typeof a!="string")throw new W("JWS Payload must be a string")}else if(typeof a!="string"&&!(a instanceof Uint8Array))throw new W("JWS Payload must be a string or an Uint8Array instance");let p=l||typeof a!="string"?a:r(a),m=!1;typeof n=="function"&&(n=await n(structuredClone(u),structuredClone(e)),m=!0);let d=da(f),y=Xo(i!==void 0?xt(i):new Uint8Array,xt("."),typeof p=="string"?t[2]??=ea(p,"payload",W):p),h=_s(e.signature,"signatur\
    e",W),v=await aa(d,n,"verify"),g=await la(v,d.subtle,"verify");d.minRsaBits&&ca(d.alg,g);let O=!1;try{O=await crypto.subtle.verify(d.signing,g,h,y)}catch(C){throw new kt(void 0,{cause:C})}if(!O)throw new kt;let j={payload:typeof p=="string"?_s(p,"payload",W):p};return i!==void 0&&(j.protectedHeader=u),o!==void 0&&(j.unprotectedHeader=o),m?[{...j,key:v},l]:[j,l]}async function ma(e,t,n){if(e instanceof Uint8Array&&(e=Jn.decode(e)),typeof e!="string")throw new W("Compact JWS must be a string or Ui\
    nt8Array");let{0:r,1:s,2:i,length:o}=e.split(".");if(o!==3)throw new W("Invalid Compact JWS");return uf({payload:s,protected:r,signature:i},t,n,af)}var cf=e=>Math.floor(e.getTime()/1e3),lf={s:1,m:60,h:3600,d:86400,w:604800,y:31557600},ff=/^(\+|\-)? ?(\d+|\d+\.\d+) ?(seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|w|years?|yrs?|y)(?: (ago|from now))?$/i,Ot="check_failed";function js(){throw new TypeError("Invalid time period format")}function ya(e){typeof e!="string"&&js();let t=ff.exec(e);(!t||t[4]&&t[1])&&js();let n=parseFloat(t[2]),r=Math.round(n*lf[t[3][0].toLowerCase()]);return Number.isFinite(r)||js(),t[1]==="-"||t[4]?.toLowerCase()===
    "ago"?-r:r}function $s(e,t){if(!Number.isFinite(t))throw new TypeError(`Invalid ${e} input`);return t}var va=e=>{let t=e.toLowerCase();return e.includes("/")?t:`application/${t}`},pf=(e,t)=>{if(typeof t=="string")t=[t];else if(!Array.isArray(t))return!1;return typeof e=="string"?t.includes(e):Array.isArray(e)?t.some(n=>typeof n=="string"&&e.includes(n)):!1};function Ls(e,t,n=!1){let r=e[t];if(!(r===void 0&&!n)){if(typeof r!="number")throw new ge(`"${t}" claim must be a number`,e,t,"invalid");return r}}function Fs(e,t){throw new ge(`unexpected "${t}" claim value`,e,t,Ot)}function ga(e,t,n={}){let r;
    try{r=JSON.parse(Gn.decode(t))}catch(g){throw new qe("JWT Claims Set must be a top-level JSON object",{cause:g})}if(!Ve(r))throw new qe("JWT Claims Set must be a top-level JSON object");let{typ:s}=n;if(s!==void 0&&(typeof e.typ!="string"||va(e.typ)!==va(s)))throw new ge('unexpected "typ" JWT header value',r,"typ",Ot);let{requiredClaims:i=[],issuer:o,subject:a,audience:u,maxTokenAge:c}=n,l=[...i];c!==void 0&&l.push("iat"),u!==void 0&&l.push("aud"),a!==void 0&&l.push("sub"),o!==void 0&&l.push("iss");
    for(let g of new Set(l.reverse()))if(!Object.hasOwn(r,g))throw new ge(`missing required "${g}" claim`,r,g,"missing");o!==void 0&&!(Array.isArray(o)?o:[o]).includes(r.iss)&&Fs(r,"iss"),a!==void 0&&r.sub!==a&&Fs(r,"sub"),u!==void 0&&!pf(r.aud,u)&&Fs(r,"aud");let{clockTolerance:f}=n,p=0;if(typeof f=="string")p=ya(f);else if(f!==void 0){if(typeof f!="number")throw new TypeError("Invalid clockTolerance option type");p=f}if($s("clockTolerance option",p),p<0)throw new TypeError("Invalid clockTolerance \
    option input");let{currentDate:m}=n,d=$s("currentDate option",cf(m===void 0?new Date:m)),y=Ls(r,"iat",c!==void 0),h=Ls(r,"nbf");if(h!==void 0&&h>d+p)throw new ge('"nbf" claim timestamp check failed',r,"nbf",Ot);let v=Ls(r,"exp");if(v!==void 0&&v<=d-p)throw new Rt('"exp" claim timestamp check failed',r,"exp",Ot);if(c!==void 0){let g=d-y,O=$s("maxTokenAge option",typeof c=="number"?c:ya(c));if(O<0)throw new TypeError("Invalid maxTokenAge option input");if(g-p>O)throw new Rt('"iat" claim timestamp \
    check failed (too far in the past)',r,"iat",Ot);if(g<-p)throw new ge('"iat" claim timestamp check failed (it should be in the past)',r,"iat",Ot)}return r}async function Us(e,t,n){let[r,s]=await ma(e,ha(n),t);if(!s)throw new qe("JWTs MUST NOT use unencoded payload");let i=ga(r.protectedHeader,r.payload,n);return{...r,payload:i}}function df(e,t,n,r){let{kty:s,key_ops:i,ext:o,kid:a,alg:u,use:c,crv:l}=e;return(o===void 0||typeof o=="boolean")&&(i===void 0||Array.isArray(i)&&i.every((f,p)=>typeof f=="string"&&i.indexOf(f)===p)&&i.includes("verify"))&&t.kty.includes(s)&&(r===void 0||typeof r=="string"&&r===a)&&(u===void 0?s!=="AKP":n===u)&&(c===void 0||c==="sig")&&(!t.crv||l===t.crv)}async function ba(e,t,n){let r=e.get(t)||e.set(t,{}).get(t),{alg:s}=n;if(r[s]===void 0){let i=Ts(n,t,!0).then(o=>{if(o.type!=="public")throw new nt(
    "JSON Web Key Set members must be public keys");return r[s]=o,o}).catch(o=>{throw r[s]===i&&delete r[s],o});r[s]=i}return r[s]}function ln(e){let t;try{t=structuredClone(e)}catch(s){throw new nt("JSON Web Key Set malformed",{cause:s})}if(!Zo(t))throw new nt("JSON Web Key Set malformed");let n=t.keys.map(s=>{let i=Is(s);return Array.isArray(i.key_ops)&&(i.key_ops=[...i.key_ops]),i}),r=new WeakMap;return Object.defineProperty(async(s,i)=>{let{alg:o,kid:a}={...s,...i?.header},u=typeof o=="string"?Ns[o]:
    void 0;if(!u||u.secret)throw new he('Unsupported "alg" value for a JSON Web Key Set');let c=t.keys.filter((p,m)=>df(n[m],u,o,a)),{0:l,length:f}=c;if(!f)throw new on;if(f!==1){let p=new an;throw p[Symbol.asyncIterator]=async function*(){for(let m of c)try{yield await ba(r,m,u)}catch{}},p}return ba(r,l,u)},"jwks",{value:()=>structuredClone(t)})}var hf=new TextEncoder,Z=e=>/^[ -~]*$/.test(e)?e.length:hf.encode(e).length;async function Yn(e,t,n){let r=Number(e.headers.get("content-length"));if(r>t)return;if(r>0&&!e.headers.has("content-encoding"))return r>65536&&await n.take(r),new Uint8Array(await e.arrayBuffer());let s=[],i=0,o=e.body?.getReader();for(let a=await o?.read();a&&!a.done;a=await o?.read()){let u=a.value;if(i<=65536&&i+u.length>65536&&await n.take(t),i+=u.length,i>t)return void o?.cancel().catch(()=>{});s.push(u)}return vf(s,i)}function vf(e,t){let n=new Uint8Array(t),r=0;for(let s of e)n.set(s,r),
    r+=s.length;return n}var gf=new TextDecoder;function Zn(e){try{let t=gf.decode(e);return e.length>65536&&e.buffer.transfer(0),JSON.parse(t)}catch{return}}var[wa,bf,wf,Ef,Sf,xf]=[34,92,123,91,125,93];function Ea(e){let t=0,n=0;for(let r=0;r<e.length;r++){let s=e[r];if(s===wa)for(r++;r<e.length&&e[r]!==wa;r++)e[r]===bf&&r++;else if(s===wf||s===Ef){if(++t>100||++n>3e5)return!0}else(s===Sf||s===xf)&&t--}return!1}var Rf=1e3,kf=500,Af=8e3,qs=e=>new k("read-timeout",`${e}: no complete reply before the deadline`),_t=class{#e;#t;constructor(t){let[,n=0,r,s]=/^(?:(\d+)m)?(\d+(?:\.\d+)?)(ms|s)$/.exec(t??"")??[],i=r?Number(n)*60+Number(r)/(s==="ms"?1e3:1):3;this.#e=Date.now()+Math.max(kf,Math.min(i,10)*1e3-Rf)}get remainingMs(){return Math.max(0,Math.round(this.#e-Date.now()))}get signal(){return this.#t??=AbortSignal.timeout(this.remainingMs+Af),this.#t}within(t,n){return new Promise((r,s)=>{let i=setTimeout(()=>s(
    qs(n)),this.remainingMs);t.then(r,s).finally(()=>clearTimeout(i))})}},We=e=>new Promise(t=>setTimeout(t,e));var xa=10,Of=20*1e3,_f={reviews:new Set,replies:new Set},Pt=class{#e;#t;#r;#s=0;#i=0;constructor(t,n,r){this.#e=_f[t],this.#t=n,this.#r=r}async take(t){for(this.release();!this.#n(t);){if(this.#r.remainingMs<xa)throw new k("worker-busy","too many large bodies at once");await We(xa)}this.#s=t,this.#i=Date.now()+Of,this.#e.add(this)}release(){this.#e.delete(this)}#n(t){let n=t,r=t;for(let s of this.#e)s.#i<Date.now()&&s.release(),n+=s.#s,s.#t===this.#t&&(r+=s.#s);return n<=16777216&&r<=16777216/2}};var ka={fetch:(e,t)=>fetch(e,{...t,cache:"no-store"})};async function Qn(e,{owner:t,url:n,headers:r,body:s},i,o){let{signal:a}=i,u=new Pt("replies",t,i);try{let c=await e.fetch(n,{method:s===void 0?"GET":"POST",headers:r,body:s,signal:a,redirect:"manual"}),l=await Yn(c,4194304,u);if(!l)throw new k("read-too-large",`${o}: the reply is over ${4194304} bytes`);let f=Number(c.headers.get("retry-after"))*1e3||0;return{status:c.status,json:Zn(l),retryAfterMs:f}}catch(c){throw c instanceof k?c:a.aborted?
    qs(o):new k("read-unreachable",`${o}: ${c instanceof Error?c.message:"no connection"}`,0)}finally{u.release()}}var Pf={401:"read-unauthorized",403:"read-forbidden",429:"read-throttled",526:"read-untrusted"},If=new Set([401,429,500,503]),Tf=new Set([502,504,520,521,522,523,524]);function Aa({status:e,retryAfterMs:t},n){if(e<300)return new k("read-invalid",`${n}: the reply is not what was asked for`);let r=Pf[e]??(e<400?"read-redirected":"read-error"),s=If.has(e)?t:Tf.has(e)?0:void 0;return new k(
    r,`${n}: status ${e}`,s)}var Cf=5*6e4,Df=60*6e4,Mf=1e4,Nf=E({keys:N(tn({kty:w()}))}),Oa=new Map;async function _a(e,t,n){t.find&&(t.triedAtMs=Date.now());let r=Qn(ka,{owner:e,url:e,headers:{accept:"application/json"}},n,"key set"),s=await n.within(r,"key set").catch(()=>{});t.triedAtMs=Date.now(),s?.status===200&&Et(Nf,s.json)&&(t.find=ln(s.json),t.fetchedAtMs=Date.now())}var fn=class extends Error{};function Pa(e,t){let n=Oa.get(e)??{fetchedAtMs:0,triedAtMs:0};Oa.set(e,n);let r=()=>Date.now()-n.triedAtMs>Mf,s=(i,o)=>{if(!n.
    find)throw new fn;return n.find(i,o)};return async(i,o)=>{Date.now()-n.fetchedAtMs>Df&&(n.find=void 0),Date.now()-n.fetchedAtMs>Cf&&r()&&await _a(e,n,t);try{return await s(i,o)}catch(a){if(!(a instanceof rt.JWKSNoMatchingKey&&r()))throw a;return await _a(e,n,t),s(i,o)}}}var jf=["RS256","ES256","ES384","ES512"],$f=5,Ia=new WeakMap;function Lf(e,t){if(e.keysUrl)return Pa(e.keysUrl,t);let n=Ia.get(e)??ln({keys:e.keys??[]});return Ia.set(e,n),n}async function Ta(e,t,n){let{issuer:r,audience:s,subject:i}=t;try{await Us(e,Lf(t,n),{issuer:r,audience:s,subject:i,algorithms:jf,requiredClaims:["exp"],clockTolerance:$f});return}catch(o){return o instanceof fn?"keysUrl gives no key set":o instanceof rt.JWTClaimValidationFailed?`wrong ${o.claim}`:o instanceof rt.JOSEError?o.
    code:"unusable key"}}function Da(e,t){let n=e.length^t.length;for(let r=0;r<t.length;r++)n|=e.charCodeAt(r)^t.charCodeAt(r);return n===0}async function Ca(e,t,n){return t?Da(await ls(t)??"",n)?void 0:`another ${e}`:`no ${e}`}async function Ff(e,t,n){let r=/^Bearer +(\S+)$/i.exec(t.authorization??"")?.[1];switch(e.type){case"token":return Ca("token",r,e.sha256);case"urlSecret":return Ca("secret",t.urlSecret,e.sha256);case"jwt":return r?Ta(r,e,n):"no token";case"certificate":{let s=await t.certificate();return s?Da(s,
    e.sha256)?void 0:"another certificate":"no valid certificate"}}}async function Ma(e,t,n){let r=e.problem?[e.problem.message]:[];for(let s of e.callers.toReversed()){let i=await Ff(s,t,n);if(i===void 0)return s;r.push(`${s.name}: ${i}`)}throw new k("caller-refused",r.join("; "))}var Na=/^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/,Uf=/^[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?$/,er=e=>e.length<=63&&Na.test(e),Vs=e=>e.length<=253&&e.split(".").every(t=>Na.test(t)),be=e=>e.length<=63&&Uf.test(e);function He(e){let t=e.indexOf("/");return be(e.slice(t+1))&&(t<0||Vs(e.slice(0,t)))}var It=(e,t)=>e<t?-1:e>t?1:0;var ja="kubernetes.io/metadata.name",Ws=["kubernetes.io/os","beta.kubernetes.io/os"];var Gs=Fe(e=>typeof e=="object"&&e!==null&&!Array.isArray(e)&&Object.values(e).every(t=>typeof t=="string"),"must map keys to strings"),x=(e,t)=>e&&Object.hasOwn(e,t)?e[t]:void 0,B=I(w()),te=e=>I(N(e)),zs=e=>S(Fe(t=>!Array.isArray(t),"must be an object"),E(e)),it=S(w(),M(Vs,"is not a valid name")),tr={name:B,generateName:B,namespace:B,uid:B,resourceVersion:B,labels:I(Gs),annotations:I(Gs)},Xs=zs(tr),Ua=I(E({fieldPath:w()})),Bf=E({name:w(),mountPath:w(),readOnly:I(J()),subPath:B,subPathExpr:B}),Hs=I(
    E({})),Ks=I(E({readOnly:I(J())})),$a=I(E({items:te(E({path:w(),fieldRef:Ua}))})),qf=E({name:w(),configMap:Hs,secret:Hs,projected:I(E({sources:te(E({downwardAPI:$a}))})),image:Hs,csi:Ks,nfs:Ks,persistentVolumeClaim:Ks,downwardAPI:$a}),Js=I(E({optional:I(J())})),Vf=E({fieldRef:Ua,configMapKeyRef:Js,secretKeyRef:Js,fileKeyRef:Js}),La=E({name:w(),env:te(E({name:w(),value:B,valueFrom:I(Vf)})),volumeMounts:te(Bf),volumeDevices:te(E({devicePath:w()}))}),Wf=E({matchExpressions:te(E({key:B,operator:B,values:te(
    pe())}))}),Hf=E({requiredDuringSchedulingIgnoredDuringExecution:I(E({nodeSelectorTerms:te(Wf)}))}),Ys=E({metadata:I(Xs),spec:zs({nodeName:I(Ue([V(""),it],"is not a valid name")),initContainers:te(La),containers:te(La),volumes:te(qf),serviceAccountName:B,automountServiceAccountToken:I(J()),priorityClassName:B,os:I(E({name:B})),nodeSelector:I(Gs),affinity:I(E({nodeAffinity:I(Hf)}))})}),Fa=te(E({state:I(E({waiting:I(E({reason:B,message:B}))}))})),Zs=E({metadata:zs({...tr,name:it,deletionTimestamp:B}),
    spec:Ys.entries.spec}),Ba=E({...Zs.entries,status:I(E({phase:B,initContainerStatuses:Fa,containerStatuses:Fa}))}),qa=E({metadata:E({...tr,name:it}),target:E({kind:B,name:it})}),Qs=E({metadata:E({...tr,name:w()}),spec:I(E({providerID:B})),status:I(E({addresses:te(E({type:w(),address:w()}))}))});var Va=5e3,Wa=[3e3,6500],ei=class{answers=0;#e;#t=0;get isOpen(){return this.#e!==void 0}close(){this.#e=void 0}noteAnswer(){this.answers++,this.close()}noteTimeout(t){this.answers===t&&(this.#e=Date.now()+Va)}allowsRead(t){return this.#e===void 0?!0:Date.now()<this.#e?!1:(this.#e=Date.now()+t+Va,!0)}async checkAgain(t,n){Date.now()<this.#t||(this.#t=t+Math.max(...Wa),await Promise.allSettled(Wa.map(r=>We(Math.max(0,t+r-Date.now())).then(n))))}},Ha=new Map;function Ka(e){let t=Ha.get(e)??new ei;
    return Ha.set(e,t),t}var Kf=100;async function Ja(e,t){let n=Date.now();try{return await e()}catch(r){let s=r instanceof k?r.retryAfterMs:void 0;if(s===void 0||s+Math.max(Kf,Date.now()-n)>t.remainingMs)throw r;return s>0&&await We(s),e()}}var Ga="application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",Jf=E({kind:V("Status"),reason:V("NotFound"),details:E({name:w(),kind:w()})});function Gf(e,t,n,r){if(e.status===200){let s=Be(t,e.json);if(s.success&&s.output.metadata.name===r)return s.output}if(e.status===404&&Et(Jf,e.json)&&e.json.details.name===r&&e.json.details.kind===n)return null;throw Aa(e,`get ${n}`)}var nr=class{reads=0;#e;#t;#r;#s=0;#i=0;constructor(t,n){this.#e=t,this.#t=n}get readMs(){return Math.max(0,this.#i-this.#s)}async podMetadata(t,n){
    return(await this.#n(Qs,`/namespaces/${t}`,"pods",n,Ga))?.metadata??null}pod(t,n){return this.#n(Zs,`/namespaces/${t}`,"pods",n,"application/json")}node(t,{whole:n=!1}={}){return this.#n(Qs,"","nodes",t,n?"application/json":Ga)}async#n(t,n,r,s,i){let{host:o,deadline:a,isReport:u}=this.#t;this.#r??=o.apiServer(this.#e,a);let c=this.#r,l=this.#e.id,f=Ka(l),p=`get ${r}`;if(u&&!f.allowsRead(a.remainingMs))throw new k("read-timeout",`${p}: not tried, since reads of this cluster are timing out`);let m=`${c.
    url}/api/v1${n}/${r}/${s}`,d=async(g=a)=>{let O=await c.token(),j={...c.headers,accept:i,authorization:`Bearer ${O}`};this.reads++;let C=await Qn(c.via,{owner:l,url:m,headers:j},g,p);return C.status===401&&c.discardToken(O),Gf(C,t,r,s)},y=f.answers,h=u&&f.isOpen;this.#s||=Date.now();let v=Ja(d,a);try{let g=await a.within(v,p);return f.noteAnswer(),g}catch(g){if(de(g).reason==="read-timeout"){f.noteTimeout(y),o.finishLater(v.then(()=>h&&f.close()).catch(()=>{}));let O=async(j=new _t(void 0))=>{let C=d(
    j);await Promise.allSettled([C,j.within(C,p).then(()=>f.noteAnswer())])};u&&o.finishLater(f.checkAgain(this.#s,()=>O()))}throw g}finally{this.#i=Date.now()}}};var rr=S(w(),U(/^[a-z0-9](?:[-a-z0-9]{0,38}[a-z0-9])?$/,"must be up to 40 lower-case letters, digits and inner dashes")),sr=S(w(),U(/^\s*(?:[0-9a-fA-F]{2}[: ]?){32}\s*$/,"must be a SHA-256 digest: 64 hex digits, with or without colons"),tt(e=>e.replace(/[:\s]/g,"").toLowerCase())),ir=S(w(),U(/^[A-Z][A-Z0-9_]{0,99}$/,"must be a name in capitals, digits and underscores, not the value itself"));function zf(e){let t=URL.parse(e);return t?.protocol==="https:"&&!t.username&&!t.password&&!t.hash}var ti=S(
    w(),M(zf,"must be an https:// URL, such as https://example.com, with no @ or #")),ni=S(ti,M(e=>!e.includes("?"),"must have no query"),tt(e=>new URL(e).href.replace(/\/+$/,""))),za=S(ni,M(e=>e===new URL(e).origin,"must have no path"));var or=S(w(),U(/^[\w.-]{1,63}$/,"must be up to 63 letters, digits, dots and dashes")),ri=S(w(),Zt("is empty")),Xf=S(tn({kty:ae(["RSA","EC"])}),M(e=>!("d"in e),"is a private key: give only the public one")),Yf=S(A({name:or,type:V("jwt"),issuer:ri,audience:ri,subject:ri,keys:b(S(N(Xf),Hn(1,"is empty"))),keysUrl:b(ti)}),M(({keys:e,keysUrl:t})=>!e!=!t,"must have either keys or keysUrl")),si=nn("type",[A({name:or,type:V("token"),sha256:sr}),A({name:or,type:V("urlSecret"),sha256:sr}),A({name:or,type:V(
    "certificate"),sha256:sr,notAfter:b(S(w(),hs("must be a date such as 2030-12-31")))}),Yf]),ar=S(N(si),Hn(1,"must list at least one caller"),M(e=>new Set(e.map(t=>t.name)).size===e.length,"has two of one name")),Xa={name:"anyone",type:"none"},ii=({type:e})=>e!=="urlSecret"&&e!=="none";var Ya="node-labels",T=(e,t=[])=>({reason:e,patch:[],warnings:t,notes:[],values:[]}),Te=(e,t)=>({...T(e),denial:t});var Zf=1e3;function oi(e){return e instanceof k?rn[e.reason]<500?"refused":"failed":e.denial?"denied":e.patch.length>0?"patched":"unchanged"}function Qf(e){if(!e||e.kind==="other")return{};let{name:t,generateName:n}=e.object.metadata??{};if(e.kind==="Update")return{namespace:e.namespace,pod:t?.slice(0,253)};let r=e.kind==="Binding"?e.object.target.name:e.object.spec.nodeName;return{namespace:e.namespace,pod:(t||n)?.slice(0,253),node:r||void 0}}function ai({cluster:e,caller:t,rule:n,review:r,reader:s},i){
    let o=i instanceof k,{namespace:a,pod:u,node:c}=Qf(r),l=(o?i.message:i.detail)?.slice(0,Zf),f={cluster:e,caller:t,kind:r?.kind,namespace:a,pod:u,node:c,outcome:oi(i),reason:i.reason,detail:l,rule:n},p={status:o?rn[i.reason]:200,readMs:s?.readMs??0,reads:s?.reads??0,missing:!o&&c?i.values.filter(m=>m.missing).length:0};return{texts:f,numbers:p}}var np=e=>btoa(JSON.stringify(e).replace(/[^ -~]/g,t=>`\\u${t.charCodeAt(0).toString(16).padStart(4,"0")}`));function rp(e){let t=[...new Set(e)],n=t.slice(0,15).map(s=>`node-labels: ${s}`.slice(0,256)),r=t.length-n.length;return r>0?[...n,`node-labels: and ${r} more warnings`]:n}var sp=({denial:e,reason:t,cause:n})=>({code:403,reason:"Forbidden",message:`node-labels: ${e}`,details:{causes:(n?[t,n]:[t]).map(r=>({field:Ya,reason:r}))}});function ip(e,t,n){let r=[...t.warnings,...t.notes];return{uid:e,
    allowed:!t.denial,...t.denial&&{status:sp(t)},auditAnnotations:{caller:n,outcome:oi(t),reason:t.reason},...r.length>0&&{warnings:rp(r)}}}function Za(e,t,n){let{patch:r}=t;return Response.json({apiVersion:"admission.k8s.io/v1",kind:"AdmissionReview",response:{...ip(e,t,n),...r.length>0&&{patchType:"JSONPatch",patch:np(r)}}})}var pn="env.node-labels/",Tt="node-labels/containers",Ct="injector.node-labels-exporter.sinextra.dev/",ur="node-labels-exporter.sinextra.dev/containers",ot="merge.node-labels/",at="default.node-labels/",Dt="template.node-labels/",dn="file.node-labels/",cr=[pn,Ct,Dt,dn],ui="node-labels/skip-rules",we="node-labels/required",ne="node-labels/mount-path",Q="node-labels/on-outage",lr="node-labels/probe",hn={caller:"the caller is",sameNode:"the node's UID is right",otherNode:"the node's UID is wrong"},
    L="value.node-labels/",re="separator.node-labels/",ee="node-labels/injected",F="node-labels/node",Ce="node-labels/missing",me="node-labels/stored",Mt="node-labels/rules",Nt="node-labels/from-rules",ut="node-labels/waiting",ci="node-labels/restart",Ke="node-labels/guarded",ye="NODE_LABELS_NODE",ue={value:"NODE_LABELS_VALUE_",separator:"NODE_LABELS_SEPARATOR_",own:"NODE_LABELS_OWN_"},fr=e=>Object.values(ue).some(t=>e.startsWith(t)),Je="kubernetes.io/config.mirror",op=new Set([ee,F,Ce,me,ut,ci]),li=e=>e.
    startsWith(L)||e.startsWith(re)||op.has(e),ap=[Tt,ur,we,ne,Q,ui],up=[...cr,at,ot],Qa=e=>ap.includes(e)||up.some(t=>e.startsWith(t)),z=e=>e.toUpperCase().replaceAll("-","_"),jt=e=>`metadata.annotations['${e}']`;function $t(e,...t){let n=/^[\t-\r ]*([a-z]+)[\t-\r ]*$/i.exec(e??"")?.[1]?.toLowerCase();return t.find(r=>r===n)}var ce=e=>(e??"").split(",").map(t=>t.trim()).filter(Boolean),fi=(e,t)=>!!t&&x(e?.annotations,F)===t,Ge=e=>!!x(e?.annotations,F),Lt=({metadata:e,spec:t})=>Ge(e)&&!fi(e,t.nodeName);var ct=e=>e.length<=16384&&Z(e)<=16384&&!e.includes("\0"),Xe="the pod's annotations are too near their limit of 256 KiB: make them smaller",lp=253,fp=({name:e,merge:t})=>L.length+3*e.length+12+(t?Z(re+e+t):0),pp=ee.length+F.length+Ce.length+me.length+25+lp,Ft=class{holdsKeys;#e;constructor(t,n){let r=n.reduce((s,i)=>s+fp(i),pp+Z(t.flat().join("")));this.holdsKeys=r<=262144,this.#e=Math.max(0,253952-r)}get roomBytes(){return Math.min(this.#e,16384)}take(t){if(t.length>this.#e||!ct(t))return!1;let n=Z(
    t);return n>this.#e?!1:(this.#e-=n,!0)}};function dp(e){return e.expected==="never"?"is not a known field":e.received==="undefined"?"is missing":e.expected?`must be ${e.expected}`:"is not valid"}function Ee(e,t,n,{abortEarly:r=!1}={}){let s=Be(e,t,{message:dp,abortEarly:r,abortPipeEarly:!0});if(s.success)return{value:s.output};let i=o=>[n,Wo(o)].filter(Boolean).join(".");return{problems:s.issues.map(o=>`${i(o)||"the top level"} ${o.message}`)}}var P=e=>JSON.stringify(e.length>70?`${e.slice(0,67)}...`:e);function lt(e,t){let n=e.slice(0,
    t).split(`
    `),r=`character ${(n.at(-1)?.length??0)+1}`;return e.trimEnd().includes(`
    `)?`line ${n.length}, ${r}`:r}function Se(e,t){let n=S(Fe(s=>typeof s=="object"&&s!==null&&!Array.isArray(s),"must be an object"),tt(s=>new Map(Object.entries(s))),Ss(e,t),tt(s=>Object.fromEntries(s))),r=xs(e,t);return Object.assign(r,{"~run":n["~run"].bind(n)})}var pi={missing:"too-large"},pr=(e,t)=>({takes:[],usage:e,make:()=>n=>({text:t(n)})}),mp=e=>/^[\da-f:.]{2,45}$/i.test(e)&&URL.canParse(`http://[${e}]`),tu=new Map([["lower",pr("lower",e=>e.toLowerCase())],["upper",pr("upper",e=>e.toUpperCase())],["json",pr("json",e=>JSON.stringify(e))],["host",pr("host",e=>mp(e)?`[${e}]`:e)],["nonempty",{takes:[],usage:"nonempty",make:()=>e=>e?{text:e}:{missing:"absent",triesNext:!0}}],["replace",{takes:["search","text"],usage:'replace "OLD" "NEW"',make:(e,t)=>n=>{
    let r=n.split(e);return n.length+(r.length-1)*(t.length-e.length)>16384?pi:{text:r.join(t)}}}],["split",{takes:["search","number"],usage:'split "SEPARATOR" N',make:(e,t)=>n=>{let r=n.split(e).at(Number(t));return r===void 0?{missing:"absent"}:{text:r}}}]]),yp=/\||"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'?|[^\s|"']+/gs;function vp(e,t){if(e==="number")return/^-?\d{1,6}$/.test(t)?{value:t}:"is not a whole number";let n;try{n=/^'.*'$/s.test(t)?t.slice(1,-1):JSON.parse(t)}catch{}return typeof n!="string"||!n.
    isWellFormed()||n.includes("\0")?"is not a JSON string or a text in single quotes, with no NUL":e==="search"&&(!n||n.length>256)?`must have from 1 to ${256} characters`:{value:n}}function nu(e,t){let n=e.slice(t).matchAll(yp),r;function s(){let a=n.next().value;return r=a?.index,a?.[0]}let i=()=>`at ${lt(e,r===void 0?e.trimEnd().length:t+r)}`,o=[];for(let a=s();a!==void 0;a=s()){if(a!=="|")return`${i()}, ${P(a)} is not expected: put a | before each filter`;let u=s()??"",c=tu.get(u.toLowerCase());
    if(!c)return`${i()}, ${P(u)} is not a filter (${[...tu.keys()].join(", ")})`;let l=[];for(let f of c.takes){let p=s()??"|",m=p==="|"?"an argument is missing":vp(f,p);if(typeof m=="string")return`${i()}, ${p==="|"?"":`${P(p)} `}${m}: write ${c.usage}`;l.push(m.value)}o.push(c.make(l[0]??"",l[1]??""))}return o}var mn=class{#e=4194304;get roomBytes(){return Math.min(this.#e,16384)}run(t,n){let r=n;for(let s of t){if(Math.max(1,r.length)>this.#e)return pi;let i=s(r);if(this.#e-=Math.max(1,r.length,i.
    missing?0:i.text.length),i.missing)return i;if(Z(i.text)>16384)return pi;r=i.text}return{text:r}}};var ru=["node-role.kubernetes.io/control-plane","node-role.kubernetes.io/master"],gp=(e,t)=>e.status?.addresses?.find(n=>n.type===t)?.address,bp=({metadata:e})=>ru.some(t=>x(e.labels,t)!==void 0),wp=e=>!/(?:^|\.)(?:kubernetes|k8s)\.io\//.test(e),di=(e,t)=>({read:({status:n})=>n?.addresses?.find(({type:r,address:s})=>r==="InternalIP"&&e(s))?.address,wholeNode:!0,reveals:{place:"node",keys:t}}),Me=new Map([["name",{read:e=>e.metadata.name}],["internal-ip",di(()=>!0,["internal-ipv4","internal-ipv6"])],
    ["internal-ipv4",di(e=>!e.includes(":"),["internal-ip"])],["internal-ipv6",di(e=>e.includes(":"),["internal-ip"])],["external-ip",{read:e=>gp(e,"ExternalIP"),wholeNode:!0}],["provider-id",{read:e=>e.spec?.providerID||void 0,wholeNode:!0}],["control-plane",{read:e=>String(bp(e)),reveals:{place:"label",keys:ru}}],["custom-labels",{labels:wp}]]);var dr=({place:e,key:t,wildcard:n})=>`${e==="label"?"":`${e}:`}${t}${n?"*":""}`,Ep=[...Me.keys()].join(", ");function hr(e){let t=e.indexOf(":"),n=t<0?"label":e.slice(0,t).trim().toLowerCase(),r=e.slice(t+1).trim();if(n==="node"){let i=r.toLowerCase();return Me.has(i)?{place:n,key:i,wildcard:!1}:`is not a node: source (${Ep})`}if(n==="cluster"&&r.toLowerCase()==="id")return{place:n,key:"id",wildcard:!1};if(n==="alias")return be(r)?{place:n,key:r.toLowerCase(),wildcard:!1}:"is not the name of an \
    alias";if(t>=0&&n!=="annotation")return"is not a source: write KEY, annotation:KEY, node:FACT, alias:NAME or cluster:id";let s=t<0?"label":"annotation";return/^[\w./-]{0,317}\*$/.test(r)?{place:s,key:r.slice(0,-1),wildcard:!0}:r.includes("*")?"is not a wildcard: write the start of a key, and one * at the end":He(s==="label"?r:r.toLowerCase())?{place:s,key:r,wildcard:!1}:`is not a valid ${s} key${/\s/.test(r)?": put commas between sources":""}`}var mr=(e,t)=>e.place===t.place&&(e.wildcard?t.key.startsWith(
    e.key):!t.wildcard&&t.key===e.key);function yr(e){let t=e.includes("|")?e.indexOf("|"):e.length,n=[];for(let{0:s,index:i}of e.slice(0,t).matchAll(/[^,\s][^,]*/g)){let o=hr(s.trim());if(typeof o=="string")return`${i>0?`at ${lt(e,i)}, `:""}${P(s.trim())} ${o}`;n.push(o)}if(n.length===0)return t<e.length?"it has no source: name a node label before the |":"it is empty: name a node label";let r=t<e.length?nu(e,t):[];return typeof r=="string"?r:{sources:n,filters:r}}var su="write $$ for a dollar sign, or $$$$ under Flux",Sp=/\$\$|\$\(([^()$\n]*)(\)?)/g;function iu(e,t){let n={texts:[],inputs:[]},[r,s]=["",0];for(let{0:i,1:o,2:a,index:u}of e.matchAll(Sp)){if(r+=e.slice(s,u),s=u+i.length,o===void 0){r+="$";continue}if(!a)return`at ${lt(e,u)}, "$(" has no ")": ${su}`;if(!t.has(o)){let c=z(o.trim()),l=t.has(c)?`write $(${c})`:`ask for it, or ${su}`;return`at ${lt(e,u)}, ${P(o)} is not a variable that the pod gets from a source: ${l}`}n.texts.push(r),n.inputs.push(
    o),r=""}return n.texts.push(r+e.slice(s)),ct(n.texts.join(""))?n:"it is over 16 KiB, or has a NUL"}function ou({texts:e,inputs:t},n,r){let s=e.flatMap((i,o)=>[i,n.get(t[o]??"")??""]);return s.reduce((i,o)=>i+o.length,0)>r?void 0:s.join("")}var hi=({name:e,variable:t})=>t??`/${e}`,X=e=>e.some(({required:t})=>t),uu=({sources:e,template:t})=>t?["a template"]:e.map(dr),cu='a name has up to 63 letters, digits and inner "-", "_" or "."';function au(e){if(!be(e))return cu;if(/^\d/.test(e))return"a variable's name cannot start with a digit: rename it";let t=z(e);return t===ye||fr(t)?`${t} is reserved: rename it`:void 0}function lu(e,t,n){let r=new Map,s=new Map;function i(d,y,h){n.push(`${d} ${P(y.name)} is skipped: ${h}`),s.set(hi(y),h)}
    let o=(d,y)=>({name:d,variable:y,sources:[],filters:[],required:!1}),a=262144;function u(d){if(d.length>a)return"it takes the pod's annotations past 256 KiB";a-=d.length}let c=e.requests.flatMap(([d,y])=>{let[h,v]=[o(d,z(d)),au(d)??u(y)??yr(y)];return typeof v!="string"?{...h,...v}:(i("request",h,v),[])});for(let[d,y]of Map.groupBy(c,hi))for(let h of y)y.length===1?r.set(d,h):i("request",h,`another request also becomes ${d}: keep one`);let l=new Map(r);function f(d,y,h,v){let g=v??u(h)??iu(h,l);
    typeof g=="string"?i(d,y,g):r.set(hi(y),{...y,template:g})}let p=Map.groupBy(e.templates,([d])=>z(d));for(let[d,y]of p){let h=y.length>1||l.has(d)?`another request also becomes ${d}: keep one`:void 0;for(let[v,g]of y)f("template",o(v,d),g,au(v)??h)}for(let[d,y]of e.files){let h=[!be(d)&&cu,!t&&`it needs a valid ${ne}`,r.get(z(d))?.name===d&&"a variable has a file of that name: rename one"];f("file",o(d),y,h.find(Boolean)||void 0)}let m=[...r].sort(([d],[y])=>Number(d.startsWith("/"))-Number(y.startsWith(
    "/"))||It(d,y));return{valid:new Map(m),skipped:s}}var fu=3;function vr(e,t){let n=e.length-fu;return[...e.slice(0,fu),...n>0?[`and ${n} more`]:[]].join(t)}var pu=e=>`"${e.name}" (from ${vr(uu(e),", ")})`,mi=e=>vr(e.filter(t=>t.required).map(pu),", "),xp={absent:"the node does not have it, or a filter finds no such part. Add it to the node, or keep the pod off that node with a node affinity",withheld:"the cluster's policy withholds a source. Allow it in clusters.json, or ask for another","too-large":"it is over 16 KiB, has a NUL, or does not fit\
     in the pod's annotations. Ask for less"},Rp="there is no such node. Place the pod on one that exists",gr=e=>Te("required-invalid",vr(e,"; "));function kp({rule:e,requiredBy:t},n,r){let s=[t,e].find(o=>o&&r.includes(o));if(s)return`the rule ${s} has been changed or removed since it was applied to this pod. Delete the pod, so that it is created under today's rules`;let i=t??e;return i?`${n}. It comes from the rule ${i}: if that is wrong, correct it and delete the pod`:n}function br(e,{name:t,node:n},r=()=>[]){
    let s=e.filter(({request:a,missing:u})=>a.required&&u);if(s.length===0)return;let i=r(),o=s.map(({request:a,missing:u="absent"})=>{let c=kp(a,n?xp[u]:Rp,i);return`required value ${pu(a)} is missing on node ${t} (${u}): ${c}`});return{...Te("required-missing",vr(o,"; ")),values:e}}var du=(e,t,n)=>Te("required-unreadable",`required value ${mi(e)} cannot be read from node ${t} (${n}). If this lasts, an operator should run "node-labels doctor"`),hu=(e,t)=>Te("required-not-wired",`required value ${mi(
    e)} from node ${t} has no variable in this pod: the pod was created without the webhook, or the annotation was added later. Recreate the pod`),wr=(e,t)=>Te("no-room",`required value ${mi(e)} cannot be given: ${t}`),mu=(e,t)=>Te("copy-unreadable",`the pod has values from an earlier read, and node ${e} cannot be read (${t}). Try again`);var yu=(e,t)=>`${e}/${t.replaceAll("~","~0").replaceAll("/","~1")}`;function se(e,t,n,r){if(!t)return n.size>0?[{op:"add",path:e,value:Object.fromEntries(n)}]:[];let s=[];for(let i of r?Object.keys(t).filter(r):[])n.has(i)||s.push({op:"remove",path:yu(e,i)});for(let[i,o]of n)x(t,i)!==o&&s.push({op:"add",path:yu(e,i),value:o});return s}var yi=(e,t)=>t.toReversed().map(n=>({op:"remove",path:`${e}/${n}`}));function yn(e,t,n,r,s){if(!t)return n.length>0?[{op:"add",path:e,value:n}]:[];let i=new Map(n.
    map(u=>[s(u),u])),o=t.flatMap((u,c)=>r(u)&&!i.delete(s(u))?c:[]),a=[...i.values()].map(u=>({op:"add",path:`${e}/-`,value:u}));return[...yi(e,o),...a]}var vi=e=>({apiVersion:"v1",fieldPath:jt(e)}),Er=(e,t)=>({name:e,valueFrom:{fieldRef:vi(t)}});function Sr(e,t=L){let n=jt(t).slice(0,-2);return e?.startsWith(n)?e.slice(n.length,-2):void 0}function vn({name:e,valueFrom:t}){let n=t?.fieldRef?.fieldPath;if(e===ye)return n===jt(F);let r=e.startsWith(ue.separator),s=Sr(n,r?re:L);if(s===void 0)return!1;let i=z(s);return e===i||e===ue[r?"separator":"value"]+i}var le=(e,t)=>`$(${ue[e]}${t})`,ft=e=>e.valueFrom?!e.value&&vn(e):e.value===le("value",e.name),
    Ap=/\$\$|\$\(([^()$]*)\)/g,Ut=e=>e?.includes("$(")?[...e.matchAll(Ap)].flatMap(([,t])=>t??[]):[],gn=e=>ft(e)||Ut(e.value).includes(ue.value+e.name);var Op=["system-node-critical","system-cluster-critical"],Bt=({priorityClassName:e})=>Op.includes(e??"");function gi({os:e,nodeSelector:t,affinity:n}){if(e?.name==="windows"||Ws.some(s=>x(t,s)==="windows"))return!0;let r=n?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms??[];return r.length>0&&r.every(({matchExpressions:s})=>s?.some(({key:i,operator:o,values:a})=>Ws.includes(i??"")&&["In windows","NotIn linux"].includes(`${o} ${a}`)))}var bi=e=>Bt(e)||gi(e);function bn({
    requests:e,onOutage:t},n,r){return X(e)||r==="kubelet"?!0:t?t==="wait":r==="guaranteed"&&!bi(n)}var Rr={value:Ct,template:Dt,file:dn,default:at,merge:ot,set:"node-labels/"},wi=e=>`set:${e.slice(Rr.set.length)}`,kr=e=>new Map(ce(x(e,Nt)).map(t=>t.split("="))),gu=(e,{name:t,variable:n,template:r})=>e.size>0?e.get(`${n?r?"template":"value":"file"}:${t}`):void 0,_p=e=>$t(x(e,ui),"true")!==void 0,Ar=e=>ce(x(e,Mt));function Pp(e){let t=new Map(Object.entries(e??{})),n=kr(e);for(let i of[Mt,Nt])t.delete(i);for(let i of n.keys()){let[o="",a]=i.split(":"),u=x(Rr,o);u&&t.delete(u+a)}let r=ce(t.get(we)),
    s=r.filter(i=>!n.has(`required:${i}`));return s.length<r.length&&t.set(we,s.join(",")),s.length===0&&r.length>0&&t.delete(we),t}var xr=(e,...t)=>new Set([...e.keys()].flatMap(n=>t.flatMap(r=>n.startsWith(r)?z(n.slice(r.length)):[])));function wn(e,t,n={}){let r=Pp(e);if(t.length===0)return r;let s=new Map,i=ce(r.get(we)),o=i.length>0||xr(r,...cr).size>0,a=xr(r,pn,Ct,Dt),u=xr(r,ot),c=xr(r,at),l=Bt(n)||gi(n)&&i.length===0&&!$t(r.get(Q),"wait"),f=(h,v,g,O)=>{r.set(g,O),s.set(v,h.name)},p=t.toSorted(
    (h,v)=>It(h.name,v.name));for(let h of p){for(let{kind:v,name:g,text:O,...j}of h.values){let C=z(g),G=[C,...v==="value"?[]:Ut(O)].some(K=>c.has(K));j.required&&!l&&!i.includes(g)&&!G&&(i.push(g),f(h,`required:${g}`,we,i.join(","))),!(cr.some(K=>r.has(K+g))||v!=="file"&&a.has(C))&&(v!=="file"&&a.add(C),f(h,`${v}:${g}`,Rr[v]+g,O),j.default!==void 0&&!c.has(C)&&f(h,`default:${g}`,at+g,j.default),j.merge!==void 0&&!u.has(C)&&f(h,`merge:${g}`,ot+g,j.merge))}h.mountPath&&!r.get(ne)?.trim()&&f(h,wi(ne),
    ne,h.mountPath)}let m=p.find(({requires:h,onOutage:v})=>h||v==="wait"),d=!o&&p.every(({onOutage:h})=>h==="start")?p[0]:void 0,y=m??d;return y&&!bi(n)&&!$t(r.get(Q),"wait","start")&&f(y,wi(Q),Q,m?"wait":"start"),r.set(Mt,p.map(({name:h})=>h).join(",")),r.set(Nt,[...s].map(h=>h.join("=")).join(","))}function vu(e){let t=[...kr(e)].filter(([s])=>s!==wi(Q));function n([s]){let[i="",o]=s.split(":");return[s,x(e,`${x(Rr,i)}${o}`)]}let r=Map.groupBy(t.sort(),([,s])=>s);return new Map([...r].map(([s,i])=>[
    s,JSON.stringify(i.map(n))]))}function bu(e,t,n){let r=Ar(e);if(r.length===0)return[];let s=r.map(t).filter(a=>a!==void 0),i=vu(e),o=vu(Object.fromEntries(wn(e,s,n)));return r.filter(a=>i.get(a)!==o.get(a))}var wu=({metadata:e,spec:t},n)=>!_p(e?.annotations)&&x(e?.annotations,Je)===void 0&&!(n==="kubelet"&&Bt(t));var Eu=1024,Ip=/^\/(?:(?:bin|etc|lib|run|sbin|usr|var)?$|(?:dev|proc|sys)(?:\/|$)|\.node-labels-required)/,Sn=e=>`/${e.split("/").filter(t=>t&&t!==".").join("/")}`,pt=e=>Sn(e).replace(/^\/var(?=\/run(?:\/|$))/,""),En=(e,t)=>`${e}/`.startsWith(`${t==="/"?"":t}/`),Tp="/var/run/secrets/kubernetes.io/serviceaccount";function Cp(e,t,n){let{configMap:r,secret:s,projected:i,downwardAPI:o,image:a,csi:u,nfs:c,persistentVolumeClaim:l}=t??{};return r||s||i||o?!e.subPath&&!e.subPathExpr&&En(n,Sn(e.mountPath)):
    !e.readOnly&&!a&&!(u??c??l)?.readOnly}function Su({volumes:e,serviceAccountName:t,automountServiceAccountToken:n}){let r=new Map(e?.map(i=>[i.name,i])),s=!t&&n!==!1;return(i,o,a)=>{let u=pt(i),c=pt(Tp),l=[...o.map(m=>m.mountPath),...a].map(pt);if((s||l.includes(c))&&(En(c,u)||En(u,c)))return`${P(i)} is in the way of the service account's token`;if(l.some(m=>En(m,u)))return`it already uses ${P(i)}`;let f=o.filter(m=>En(u,pt(m.mountPath))),[p]=f.sort((m,d)=>pt(d.mountPath).length-pt(m.mountPath).length);
    if(!(!p||Cp(p,r.get(p.name),i)))return`${P(i)} is inside its read-only mount at ${P(p.mountPath)}`}}function Dp(e){return!e.startsWith("/")||e.split("/").includes("..")?'must be an absolute path with no ".."':e.length>Eu||/[\p{Cc}:]/u.test(e)?`must have no colon or control character, and at most ${Eu} characters`:Ip.test(pt(e))?"is a directory that a container needs: choose a new one":void 0}function xu(e,t){let n=e?.trim();if(!n)return;let r=Dp(n);if(!r)return Sn(n);t.push(`${ne} is ignored: ${P(
    n)} ${r}`)}var xn=(e,t)=>Object.entries(e).flatMap(([n,r])=>n.startsWith(t)?[[n.slice(t.length),r]]:[]),Mp=e=>e.split("|").map(t=>ce(t).join()).join("|");function Np(e){let t=xn(e,pn),n=xn(e,Ct);if(t.length===0||n.length===0)return[...t,...n];let r=([i,o])=>`${z(i)} ${Mp(o)}`,s=new Set(t.map(r));return[...t,...n.filter(i=>!s.has(r(i)))]}function jp(e,t){let n=new Set(ce(x(e,Tt))),r=new Set(ce(x(e,ur)));return n.size===0?r:(r.size>0&&n.symmetricDifference(r).size>0&&t.push(`${ur} is ignored, since ${Tt} lis\
    ts other containers: keep one`),n)}function $p(e,t){if(!e.variable)return"a file is no list";if(!t||t.length>16||t.includes("\0"))return`its separator must have from 1 to ${16} characters, in quotes, such as "," or " "`;if(e.merge!==void 0&&e.merge!==t)return`${e.variable} has two separators: keep one`;e.merge=t}function Ne(e){let t=e?.annotations;if(!t||x(t,Je)!==void 0)return;let n={requests:Np(t),templates:xn(t,Dt),files:xn(t,dn)},r=ce(x(t,we));if(Object.values(n).every(({length:m})=>m===0)&&
    r.length===0)return;let[s,i]=[[],[]],o=xu(x(t,ne),i),{valid:a,skipped:u}=lu(n,o!==void 0,s),c=(m,d)=>m.get(`/${d}`)??m.get(z(d)),l=kr(t),f=[];for(let m of new Set(r)){let[d,y]=[c(a,m),c(u,m)];if(d?.required)continue;let h=d?.template?.inputs.map(v=>a.get(v))??[];for(let v of[d,...h].filter(g=>g!==void 0))v.required=!0,v.requiredBy??=l.get(`required:${m}`);d||f.push(y?`${P(m)} is required, but its request is skipped: ${y}`:`${P(m)} is required, but nothing asks for it: add its request, or take it\
     out of ${we}`)}function p(m,d,y){for(let[h,v]of xn(t??{},m)){let g=c(a,h);if(!g&&c(u,h))continue;let O=g?y(g,v,h):"nothing asks for that name";O&&s.push(`the ${d} for ${P(h)} is ignored: ${O}`)}}p(at,"default",Fp),p(ot,"merge",$p);for(let m of a.values())m.rule=gu(l,m);return s.push(...i),{requests:[...a.values()],containers:jp(t,s),mountPath:o,onOutage:Lp(x(t,Q),s),warnings:s,impossible:f}}function Lp(e,t){let n=$t(e,"wait","start");return!n&&e?.trim()&&t.push(`${Q} is ignored: ${P(e)} is neit\
    her wait nor start`),n}function Fp(e,t,n){if(e.required)return"a required name takes no default: remove one of the two";if(!ct(t))return"it is over 16 KiB, or has a NUL";let r=e.default!==void 0;return(!r||n===e.name)&&(e.default=t),r?`${e.variable??n} has two defaults: keep one`:void 0}function Up(e){let t=["node","cluster"].find(r=>e.replace(/\s/g,"").toLowerCase()===`${r}:*`),n=t?{place:t,key:"",wildcard:!0}:hr(e);return typeof n!="string"&&n.place==="alias"?"cannot be an alias: name its sources":n}function Bp(e){let t=yr(e);return typeof t=="string"?`is wrong: ${t}`:t.sources.some(({place:n})=>n==="alias")?"cannot name another alias: name its sources":t}var Au=e=>S(w(),gs(({dataset:t,addIssue:n,NEVER:r})=>{let s=e(t.value);return typeof s!="string"?s:(n({message:s}),r)})),ku=Au(
    Up),qp=S(w(),U(/^[a-z0-9](?:[-a-z0-9_.]{0,61}[a-z0-9])?$/,'must be up to 63 lower-case letters, digits and inner "-", "_" or "."')),Rn=A({allow:b(N(ku),["*","node:*","cluster:id"]),deny:b(N(ku),[]),aliases:b(Se(qp,Au(Bp)),{}),podLabels:b(N(S(w(),Qt(),M(He,"is not a valid label key"))),[])});var dt=({aliases:e},{key:t})=>Object.hasOwn(e,t)?e[t]:void 0,Ou=(e,t)=>t.flatMap(n=>n.place==="alias"?dt(e,n)?.sources??[]:n),Ei=({deny:e},t)=>e.some(n=>mr(n,t));function je(e,t){if(t.place==="alias")return dt(e,t)?.sources.every(r=>je(e,r))??!1;let n=t.place==="node"?Me.get(t.key)?.reveals:void 0;return Ei(e,t)||n?.keys.some(r=>Ei(e,{place:n.place,key:r,wildcard:!1}))||!e.allow.some(r=>mr(r,t)||mr(t,r)&&!Ei(e,r))}var Or=e=>e===void 0?void 0:{bytes:Z(e),build:()=>e},Si=class{keys;#e;#t=[0];constructor(t,n){this.keys=Object.keys(t??{}).filter(n).sort(),this.#e=this.keys.map(s=>`${JSON.stringify(s)}:${JSON.stringify(x(t,s))}`);let r=0;for(let s of this.#e)r+=Z(s)+1,this.#t.push(r)}json(t=0,n=this.keys.length){return{bytes:Math.max(1,(this.#t[n]??0)-(this.#t[t]??0))+1,build:()=>`{${this.#e.slice(t,n).join(",")}}`}}},_r=class{#e;#t;#r={};#s=new Map;constructor(t,n){this.#e=t,this.#t=n}find(t){let n=dr(t);return this.#s.
    has(n)||this.#s.set(n,je(this.#t,t)?void 0:this.#i(t)),this.#s.get(n)}#i({place:t,key:n,wildcard:r}){if(t==="cluster"||t==="alias")return;if(t==="node"){let a=Me.get(n);return a?.labels?this.#n("label",a.labels).json():Or(a?.read?.(this.#e))}if(!r)return Or(x(this.#e.metadata[`${t}s`],n));this.#r[t]??=this.#n(t,()=>!0);let s=this.#r[t],[i,o]=[_u(s.keys,n),_u(s.keys,`${n}\uFFFF`)];return i<o?s.json(i,o):void 0}#n(t,n){let r=s=>n(s)&&!je(this.#t,{place:t,key:s,wildcard:!1});return new Si(this.#e.metadata[`${t}\
    s`],r)}};function _u(e,t){let[n,r]=[0,e.length];for(;n<r;){let s=n+r>>1;(e[s]??t)<t?n=s+1:r=s}return n}var Pr=({node:e},t,n)=>e===null&&n&&!X(t),kn=(e,t)=>e.some(({sources:n})=>Ou(t,n).some(r=>r.place==="node"&&Me.get(r.key)?.wholeNode&&!je(t,r)));function Ir(e,t,{policy:n,clusterId:r},s){let i=t?new _r(t,n):void 0,o=new mn,a=new Map;function u(h,v){let g=h.default??"";return{request:h,text:s.take(g)?g:"",missing:v}}let c=new Map;function l(h){let v=dt(n,h),g=c.get(h.key)??(v?f(v,ct):{missing:"absent"});return c.set(h.key,g),g}function f({sources:h,filters:v},g,O=16384){let j=h.filter(G=>!je(n,G)),
    C=j.length<h.length?"withheld":"absent";for(let G of j){let K=G.place==="alias"?l(G):void 0;if(K?K.missing&&K.isUnread:G.place!=="cluster"&&t===void 0)return{missing:C,isUnread:!0};if(K?.missing){C==="absent"&&(C=K.missing);continue}let R=K||G.place==="cluster"?Or(K?.text??r):i?.find(G);if(!R)continue;if(R.bytes>(v.length>0?o.roomBytes:O)){C="too-large";continue}let $=R.build(),ie=o.run(v,$);if(!ie.missing&&g(ie.text))return{text:ie.text,won:K?.won??{source:G,text:$}};if(!(ie.missing&&ie.triesNext)&&
    (C=ie.missing??"too-large",v.length>0))break}return{missing:C}}function p(h){let v=f(h,g=>s.take(g),s.roomBytes);return v.missing?u(h,v.missing):{request:h,...v}}function m(h,v){let g=ou(v,a,s.roomBytes);return g!==void 0&&s.take(g)?{request:h,text:g}:u(h,"too-large")}let d=({required:h,template:v})=>(h?0:2)+(v?1:0),y=new Map;for(let h of e.toSorted((v,g)=>d(v)-d(g))){let v=h.template?m(h,h.template):p(h);y.set(h,v),h.variable&&a.set(h.variable,v.text)}return e.flatMap(h=>y.get(h)??[])}function Tr(e,t){
    let n=new Map(e.map(({request:s,text:i})=>[L+s.name,i]));for(let{request:s,text:i}of e)s.merge&&n.set(re+s.name,i?s.merge:"");if(!t)return n;let r=e.filter(s=>s.missing).map(s=>`${s.request.name}=${s.missing}`);return n.set(F,t.name).set(Ce,r.join(","))}function Cr(e,{podLabels:t},n){let r=new Map;for(let{source:s,text:i}of e.flatMap(({won:o})=>o??[]))s.place!=="label"||s.wildcard||!t.includes(s.key)||x(n,s.key)===void 0&&r.set(s.key,i);return r}function Pu(e,t){let{podLabels:n}=t;if(n.length===
    0)return[];let r=Object.entries(e?.annotations??{}).flatMap(([a,u])=>a.startsWith(L)?u:[]),s=Ne(e)?.requests??[],i=new mn;function o({name:a,sources:u,filters:c},l,f){let m=u.map(y=>y.place==="alias"?dt(t,y):{sources:[y],filters:[]}).find(y=>y?.sources.some(h=>h.key===l)),d=m&&i.run([...m.filters,...c],f);return!!d&&!d.missing&&d.text===x(e?.annotations,L+a)}return n.filter(a=>{let u=x(e?.labels,a);return u!==void 0&&(r.includes(u)||s.some(c=>o(c,a,u)))})}function xi(e,t,n=[]){let r=Ne(e);if(!r)return{decision:T("asks-nothing")};if(r.impossible.length>0)return{decision:gr(r.impossible)};let s=new Set([...ce(x(e.annotations,ee)),...n]),i=r.requests.filter(({name:a})=>!s.has(a));if(X(i))return{decision:hu(i,t)};let o=r.requests.filter(({name:a})=>s.has(a));return o.length>0?{requests:o}:{decision:T("not-wired")}}function Ri({pod:e,requests:t,placement:n,isGuarded:r,findRule:s,...i}){if(Pr(n,t,r))return{decision:T("node-gone")};let o=t.map(({name:p})=>p),
    a=new Set([ee,F,Ce,me,ut,...o.flatMap(p=>[L+p,re+p])]),u=new Ft(Object.entries(e.annotations??{}).filter(([p])=>!a.has(p)),t);if(!u.holdsKeys)return{decision:X(t)?wr(t,Xe):T("no-room")};let c=Ir(t,n.node,i,u),l=Tr(c,n);x(e.annotations,ee)||l.set(ee,o.join(","));let f=br(c,n,s&&(()=>bu(e.annotations,s)));return f?{decision:f}:{values:c,annotations:l}}function Iu({pod:e,...t},n){let r=Ri({...t,pod:{annotations:{...e.annotations,...n.annotations}},isGuarded:x(e.labels,Ke)!==void 0});if(r.decision)return r.
    decision;let{values:s,annotations:i}=r,o=[...se("/metadata/annotations",n.annotations,i),...se("/metadata/labels",n.labels,Cr(s,t.policy,{...e.labels,...n.labels}))];return!n.uid&&e.uid&&o.push({op:"add",path:"/metadata/uid",value:e.uid}),{...T("stamped"),patch:o,values:s}}function An({spec:e},t=new Set){return["initContainers","containers"].flatMap(n=>(e[n]??[]).map((r,s)=>({container:r,path:`/spec/${n}/${s}`,chosen:t.size===0||t.has(r.name)})))}var Dr="node-labels",_n="node-labels-required",Vp=`/.${_n}`,Cu=`$(${ye})`,Ai=(e,t)=>e.replace(/-\d+$/,"")===t;function ki(e,t){let n=e;for(let r=2;t.has(n);r++)n=`${e}-${r}`;return n}var Nr=({downwardAPI:e,projected:t})=>[e,...(t?.sources??[]).map(n=>n.downwardAPI)].flatMap(n=>n?.items??[]);function Mr(e){let{name:t,downwardAPI:n,projected:r}=e,s=n||r&&(r.sources??[]).every(o=>o.downwardAPI),i=Nr(e);return!s||!Ai(t,i.length>0?Dr:_n)?!1:i.every(({path:o,fieldRef:a})=>a?.fieldPath===jt(L+o))}var Pn=({
    name:e,subPathExpr:t})=>Ai(e,_n)&&t===Cu,Tu=({name:e,readOnly:t,subPath:n,subPathExpr:r})=>Ai(e,Dr)&&t===!0&&!n&&!r,Wp=e=>[e.name,!!e.projected,...Nr(e).map(({path:t})=>t)].join("/"),On=({name:e,mountPath:t})=>`${e}:${t}`;function Hp(e,t,n,r){let s=n.find(Pn),i=n.filter(a=>a!==s),[o]=t??[];return!s||!t?yn(e,t,s?[s,...i]:i,r,On):o&&r(o)&&On(o)===On(s)?yn(e,t,n,r,On):[...yn(e,t,i,r,On),{op:"add",path:`${e}/0`,value:s}]}var Oi=(e,{container:t,chosen:n})=>n||!Lt(e)&&!!t.volumeMounts?.some(Pn);function Du(e,t,{
    requests:n,mountPath:r,isGuarded:s},{warnings:i,notes:o}){let{spec:a}=e,u=new Set((a.volumes??[]).filter(R=>!Mr(R)).map(({name:R})=>R)),c=R=>!u.has(R.name)&&(Pn(R)||Tu(R)),l=({volumeMounts:R})=>(R??[]).filter($=>!c($)),[f,p]=[ki(Dr,u),ki(_n,u)],m=Su(a),d=R=>R.name===f&&Tu(R),y=t.some(({container:R})=>R.volumeMounts?.some($=>d($)&&$.mountPath===r)),h=R=>y&&d(R)&&(R.mountPath!==r||!Lt(e));function v(R){let{container:$,chosen:ie}=R,D=($.volumeDevices??[]).map(({devicePath:Qe})=>Qe),xe=[...l($).map(
    Qe=>Qe.mountPath),...D].map(Sn),Re=$.volumeMounts?.filter(h)??[],ke=ie&&r&&!Re.some(Qe=>Qe.mountPath===r),Wi=ke&&m(r,l($),D);if(Wi?i.push(`container ${P($.name)} gets no files: ${Wi}. Choose another ${ne}`):ke&&Re.push({name:f,mountPath:r,readOnly:!0}),s&&Oi(e,R)){let Qe=ki(Vp,new Set(xe));Re.push({name:p,mountPath:Qe,subPathExpr:Cu,readOnly:!0})}return Re}let g=new Set,O=t.flatMap(R=>{let{container:$,path:ie}=R,D=n.length>0?v(R):[];for(let{name:xe}of D)g.add(xe);return Hp(`${ie}/volumeMounts`,$.
    volumeMounts,D,c)}),j=()=>n.map(({name:R})=>({path:R,fieldRef:vi(L+R)})),C=[];g.has(f)&&C.push({name:f,projected:{sources:[{downwardAPI:{items:j()}}]}}),g.has(p)&&C.push({name:p,projected:{sources:[]}});for(let{name:R}of C.filter(({name:$})=>$!==Dr&&$!==_n))o.push(`the pod already has a volume with the usual name, so the new one is ${P(R)}`);let G=new Set(t.flatMap(({container:R})=>l(R).map(({name:$})=>$))),K=R=>Mr(R)&&(g.has(R.name)||!G.has(R.name));return[...O,...yn("/spec/volumes",a.volumes,C,
    K,Wp)]}function In(e){let t=An(e).map(({container:i})=>i),n=t.flatMap(({env:i})=>i?.filter(vn)??[]),s=(e.spec.volumes??[]).flatMap(Nr).flatMap(({fieldRef:i})=>Sr(i?.fieldPath)??[]);return{names:new Set([...n.flatMap(({valueFrom:i})=>Sr(i?.fieldRef?.fieldPath)??[]),...s]),isWired:n.length>0||!!e.spec.volumes?.some(Mr),isGuarded:t.some(({volumeMounts:i})=>i?.some(Pn)),hasFiles:s.length>0}}var jr=1500,Mu="again",Kp=["ContainerCreating","PodInitializing"],Jp="it has the webhook's variables, but the annotations that asked for them are gone: delete and recreate it";function _i({status:e},t,n){let r=`node-labels: ${n}`,s=["initContainerStatuses","containerStatuses"].flatMap(i=>(e?.[i]??[]).flatMap(({state:o},a)=>o?.waiting&&o.waiting.message!==r?{op:"add",path:`/status/${i}/${a}/state/waiting/message`,value:r}:[]));return{...T(t),patch:s}}function Nu(e,t){let n=t.replace(/(.{80}\S*) /g,
    `$1
    `),r={...e.metadata.annotations,[ut]:n},s=Z(Object.entries(r).flat().join(""))<=262144,i=_i(e,"waiting",t);return s?{...i,patch:[...$r(e,new Map([[ut,n]])),...i.patch]}:i}function Gp({reason:e,denial:t},n){return e==="node-gone"?`its node ${n} does not exist. It gets its values once that has registered`:t??(e==="no-room"?Xe:Jp)}var Pi=(e,t)=>({...Nu(e,Gp(t,e.spec.nodeName)),detail:t.reason,values:t.values}),ju=(e,t)=>Nu(e,`waiting for its values: node ${e.spec.nodeName} cannot be read (${t}). Th\
    e pod starts by itself once it can. If this lasts, an operator should run "node-labels doctor"`),$u="its values are written. It starts once the kubelet has had time to update its files",$r=({metadata:e},t)=>se("/metadata/annotations",e.annotations,t,n=>n===ut||n===me&&t.has(F));function Lu(e,t){let n=_i(e,"stored",$u);return{...n,patch:[...$r(e,t),...n.patch]}}function Fu(e,t,n=!1){return[e,new Date(t).toISOString(),...n?[Mu]:[]].join(" ")}var zp=({status:e})=>[...e?.initContainerStatuses??[],...e?.
    containerStatuses??[]].some(({state:t})=>t?.waiting?.reason&&!Kp.includes(t.waiting.reason));function Xp(e,t,n){let r=new Map(e).set(me,Fu(e.get(F),t,n));return r.delete(F),r}function Ii({metadata:e,spec:t},n){let[r,s=""]=x(e.annotations,me)?.split(" ")??[];return r===t.nodeName?Date.parse(s)+jr-n:Number.NaN}function Uu(e,t){let{metadata:n,status:r}=e,{nodeName:s}=e.spec,i=r?.phase==="Pending"&&!n.deletionTimestamp;if(!s||!i||!In(e).isGuarded||fi(n,s))return T("not-waiting");let o=Ii(e,t);return o<=
    0&&x(n.annotations,me)?.endsWith(` ${Mu}`)?Lu(e,new Map([[me,Fu(s,t)]])):o<=0?{...T("stamped"),patch:$r(e,new Map([[F,s]]))}:o<2*jr?_i(e,"stored",$u):void 0}function Bu(e,t,n){let r=Ri({...t,isGuarded:!0});if(r.decision)return Pi(e,r.decision);let{values:s,annotations:i}=r;return In(e).hasFiles?{...Lu(e,Xp(i,n,zp(e))),values:s}:{...T("stamped"),patch:$r(e,i),values:s}}var Yp=[ee,F,Ce,Mt,Nt],Zp=[L,re],qu=e=>Yp.includes(e)||Zp.some(t=>e.startsWith(t));function Vu(e,t){let n=x(e.labels,Ke);if(n===void 0)return T("not-ours");let r=Object.entries(e.annotations??{}),s=l=>x(t.annotations,l)===void 0,o=r.some(([l])=>qu(l)&&s(l))?r.filter(([l])=>qu(l)||s(l)&&(l===ci||Qa(l))):[],a=new Map([...Object.entries(t.annotations??{}),...o]);if(Z([...a].flat().join(""))>262144)return T("no-room",[`the pod's values cannot be put back: ${Xe}`]);let u=[...se("/metadata/annotations",
    t.annotations,new Map(o)),...se("/metadata/labels",t.labels,new Map([[Ke,n]]))];if(u.length===0)return T("not-ours");let c=["the pod's containers could not start again without the webhook's annotations and label, so they are kept"];return{...T("restored"),patch:u,notes:c}}var Ti=({policy:e,clusterId:t,findRule:n})=>({policy:e,clusterId:t,findRule:r=>n(r)?.value});function Lr(e,t,n){if(!X(e))throw n;return Ye(n,du(e,t,de(n).reason))}function Ye(e,t){let{reason:n,message:r}=de(e);return{...t,cause:n,detail:`${n}: ${r}`}}var Tn=({entry:e,index:t},n)=>({entry:{...e,...n},index:t});function Qp(e){let{name:t,value:n,valueFrom:r}=e.entry;return!n||!r||t===ye||fr(t)||!vn(e.entry)?e:Tn(e,{value:le("value",t)+n,valueFrom:void 0})}var Hu=({name:e,value:t})=>(t??"").replaceAll(le("value",e),"").replaceAll(le("separator",e),"");function ed(e,t){let n=({entry:a})=>!ft(a)&&gn(a)&&(!t.has(a.name)||!t.get(a.name)?.merge&&/\$\(NODE_LABELS_(?:SEPARATOR|OWN)_/.test(a.value??"")),r=new Set(e.filter(n));if(r.size===0)return e;let s=new Map,
    i=e.flatMap(a=>{if(!r.has(a))return a;let{name:u,value:c}=a.entry,l=c?.includes(le("separator",u)),f=Hu(a.entry);return f!==le("own",u)?Tn(a,{value:l?f:f.replace(/^[\s,;:]/,"")}):(s.set(ue.own+u,u),[])}),o=new Map(i.map(a=>[a.entry.name,a]));return i.flatMap(a=>{let u=s.get(a.entry.name);return u?a.entry.valueFrom||o.get(a.entry.name)===a?Tn(a,{name:u}):[]:a})}var Ku=({valueFrom:e})=>!!(e?.configMapKeyRef??e?.secretKeyRef??e?.fileKeyRef)?.optional;function td(e){let t=e.findLast(n=>!ft(n.entry)&&
    !Ku(n.entry))?.entry;return t?{value:gn(t)?Hu(t):`$(${t.name})`}:{}}function nd(e,t){let{name:n,value:r,valueFrom:s}=e.entry,i=le("value",n);if(r&&!s)return[Tn(e,{value:i+le("separator",n)+r})];let o=ue.own+n;return[...Ku(e.entry)?[{entry:{name:o,...td(t)}}]:[],Tn(e,{name:o}),{entry:{name:n,value:i+(s?le("separator",n):"")+le("own",n)}}]}function rd(e,t,n){let r=new Set,s=new Map,i=e.filter(({entry:a})=>t.has(a.name));for(let[a,u]of Map.groupBy(i,({entry:c})=>c.name)){let{merge:c,rule:l}=t.get(a)??
    {},f=u.findLast(({entry:h})=>gn(h)),p=f?u.indexOf(f):Number.POSITIVE_INFINITY,m=f&&!ft(f.entry),d=u.filter(({entry:h},v)=>v>p?!Ut(h.value).includes(a):v<p&&!m&&!gn(h)),y=d.at(-1);if(y&&(c||l)){c&&s.set(y,nd(y,u.slice(0,u.indexOf(y)))),r.add(a);continue}m&&r.add(a);for(let h of d)s.set(h,[]),n(a)}return{own:e.filter(({entry:a})=>!ft(a)).flatMap(a=>s.get(a)??a),settled:r}}var Wu=(e,t)=>It(e.name,t.name);function sd(e,t,n){return[...[...new Set([...e,...t.map(({entry:i})=>i)].flatMap(({value:i})=>Ut(
    i)))].flatMap(i=>{let[o,a]=i.startsWith(ue.value)?[ue.value,L]:[ue.separator,re],u=i.startsWith(o)?n.get(i.slice(o.length)):void 0;return u?Er(i,a+u.name):[]}).sort(Wu),...e.sort(Wu)]}var id=(e,t)=>(e.value??"")===(t.value??"")&&e.valueFrom?.fieldRef?.fieldPath===t.valueFrom?.fieldRef?.fieldPath;function od(e,t,n){let r=e.map(a=>({entry:a})),s=new Map(e.map(({name:a},u)=>[a,u])),i=n.find(({index:a})=>a!==void 0)?.index??t.length,o=-1;for(let[a,u]of t.slice(0,i).entries()){let c=s.get(u.name)??-1,
    l=r[c];!l||c<=o||!id(u,l.entry)||(r[c]={entry:u,index:a},o=c)}return r}function ad(e,t,n){let r=n.flatMap(({entry:o,index:a})=>{let u=t[a??-1];return!u||u===o?[]:["name","value","valueFrom"].filter(l=>o[l]!==u[l]).map(l=>{let f=`${e}/${a}/${l}`;return o[l]===void 0?{op:"remove",path:f}:{op:"add",path:f,value:o[l]}})}),s=new Set(n.map(({index:o})=>o)),i=n.flatMap(({entry:o,index:a},u)=>a===void 0?[{op:"add",path:`${e}/${u}`,value:o}]:[]);return[...r,...yi(e,[...t.keys()].filter(o=>!s.has(o))),...i]}
    var ud=new Map;function Ju(e,t,n,r){let s=new Map(t.flatMap(i=>i.variable?[[i.variable,i]]:[]));return e.flatMap(i=>{let{container:o,path:a,chosen:u}=i,c=u?s:ud,l=o.env??[],f=g=>r.push(`container ${P(o.name)} sets ${g} itself; the node's value replaces it, so a second "kubectl apply" of a bare pod is refused: remove or rename one, or merge them`),p=({entry:g})=>n(i)&&g.name===ye&&!ft(g),m=l.map((g,O)=>Qp({entry:g,index:O})).filter(g=>!p(g));m.length<l.length&&f(ye);let{own:d,settled:y}=rd(ed(m,c),
    c,f),h=[...c].filter(([g])=>!y.has(g)).map(([g,O])=>O.template||O.merge?{name:g,value:le("value",g)}:Er(g,L+O.name));n(i)&&h.push(Er(ye,F));let v=sd(h,d,s);return o.env?ad(`${a}/env`,l,[...od(v,l,d),...d]):v.length>0?[{op:"add",path:`${a}/env`,value:v}]:[]})}var cd="names an alias that the cluster's policy does not have:";function Cn(e,t,n,r){let{policy:s,delivery:i}=n,o=[...t.warnings],a=[];if(t.impossible.length>0)return{...gr(t.impossible),warnings:o};let u=An(e,t.containers),c=new Set(u.map(({container:D})=>D.name));for(let D of t.containers)c.has(D)||o.push(`${Tt} names ${P(D)}, which is not a container of this pod`);for(let{name:D,sources:xe}of t.requests){xe.length>0&&xe.every(ke=>je(s,ke))&&a.push(`request ${P(D)} can get no value: the clust\
    er's policy withholds all its sources`);let Re=xe.find(ke=>ke.place==="alias"&&!dt(s,ke));Re&&a.push(`request ${P(D)} ${cd} ${Re.key}`)}let l=bn(t,e.spec,i);if(t.onOutage==="start"&&l){let D=X(t.requests)?"the pod requires a value":'under the delivery "kubelet" every pod waits';a.push(`${Q}: start is ignored, since ${D}`)}let f=t.requests.map(({name:D})=>D),p=new Ft(Object.entries(e.metadata?.annotations??{}).filter(([D])=>!li(D)),t.requests),y=t.requests.reduce((D,{template:xe,variable:Re,merge:ke})=>D+
    (ke?3:xe&&Re?2:1),0)*Math.max(1,u.filter(({chosen:D})=>D).length)>5e3?`the number of requests, multiplied by the number of containers, is over ${5e3}: ask for less`:!p.holdsKeys&&Xe;if(y&&X(t.requests))return{...wr(t.requests,y),warnings:o};y&&o.push(`every request is skipped: ${y}`);let h=y?[]:t.requests,v=h.length>0&&l&&u.some(({chosen:D})=>D),g=r&&Pr(r,h,v)?void 0:r;r&&!g&&a.push(`node ${r.name} does not exist, so the pod waits for it`);let O=Ir(h,g?.node,n,p),j=g&&br(O,g);if(j)return{...j,warnings:o,
    notes:a};let C=new Map(h.length>0?[[ee,f.join(",")],...Tr(O,g)]:[]),G=Ge(e.metadata)?Pu(e.metadata,s):[],K=Object.entries(e.metadata?.labels??{}).filter(([D])=>!G.includes(D)),R=Cr(O,s,Object.fromEntries(K)),$={annotations:C,labels:R,oldLabels:G,requests:h,isGuarded:v,mountPath:t.mountPath},ie=Xu(e,u,$,{warnings:o,notes:a});return{reason:y?"no-room":g?"stamped":"wired",patch:ie,warnings:o,notes:a,values:O}}function zu(e){let t=T("asks-nothing");if(x(e.metadata?.annotations,Je)!==void 0)return t;
    let n={annotations:new Map,labels:new Map,oldLabels:[],requests:[],isGuarded:!1,mountPath:void 0},r=Xu(e,An(e),n,t);return r.length===0?t:{...t,reason:"unwired",patch:r,notes:["the pod asks for nothing, so the variables, files and guard that it was copied with are removed"]}}function Xu(e,t,n,r){let{annotations:s,requests:i,isGuarded:o}=n,a=o?new Map([...n.labels,[Ke,"true"]]):n.labels;return[...se("/metadata/annotations",e.metadata?.annotations,s,li),...se("/metadata/labels",e.metadata?.labels,
    a,u=>u===Ke||n.oldLabels.includes(u)),...Ju(t,i,u=>o&&Oi(e,u),r.notes),...Du(e,t,n,r)]}var ld="no rule is applied, since the pod would then be past a limit",fd=`the pod names its node and does not wait, so in this cluster it gets only its defaults. For its values, set ${Q}: wait`;function pd({metadata:e},{findRule:t,purpose:n}){if(n.rule&&!t(n.rule))throw new k("rule-not-shipped",`this replica does not have the rule ${n.rule} yet: its pods have to roll`);let r=Ge(e)?void 0:Ar(e?.annotations).find(s=>!t(s));if(r)throw new k("rule-not-shipped",`this replica does not have the rule ${r}\
    , which the pod carries. Try again, or if the pod is a copy, create it from its template`)}async function Ci(e,t){let{findRule:n,purpose:r}=t,s=e.metadata?.annotations;t.shipsRules&&pd(e,t);let i=r.rule===void 0?void 0:n(r.rule);if(r.rule&&!i)return{...T("rule-unknown"),detail:`the registry has no rule ${r.rule} for this cluster`};if(i?.problems)throw new k("registry-invalid",i.problems.join("; "));let o=Ar(s);if(!i&&o.length===0||x(s,Je)!==void 0)return Yu(e,t);let a=new Set([...Lt(e)?[]:o,...i?
    [i.value.name]:[]]),u=wu(e,r.delivery)?[...a].map(p=>n(p)?.value).filter(p=>p!==void 0):[];async function c(p){let m=wn(s,p,e.spec),d=se("/metadata/annotations",s,m,()=>!0),y={...e.metadata,annotations:s||m.size>0?Object.fromEntries(m):void 0};if(i&&x(s,ee)===void 0&&!Lt(e)&&Ne(y)?.impossible.length)return{...T("not-wired"),patch:d};let v=await Yu({...e,metadata:y},t);return v.denial?v:{...v,patch:[...d,...v.patch]}}let l=await c(u);if(l.reason!=="no-room"||l.denial||u.length===0)return l;let f=await c(
    []);return{...f,warnings:[ld,...f.warnings]}}async function Yu(e,{reader:t,policy:n,clusterId:r,purpose:s,isProven:i}){let o=Ne(e.metadata);if(!o)return zu(e);let a={policy:n,clusterId:r,delivery:s.delivery},{requests:u,impossible:c}=o,l=e.spec.nodeName;if(!l||u.length===0||c.length>0)return Cn(e,o,a);if(!i)return dd(e,o,a);let f=s.strict&&!(Bt(e.spec)&&u.every(({rule:d})=>d)),p=!X(u)&&(!f||bn(o,e.spec,s.delivery)),m=d=>{let{reason:y}=de(d);if(p){let h=Cn(e,o,a);return h.notes.push(`node ${l} ca\
    nnot be read now (${y}), so the pod does not have its values yet`),Ye(d,{...h,reason:"wired-unread",values:[]})}return!X(u)&&Ge(e.metadata)?Ye(d,mu(l,y)):Lr(u,l,d)};return t.node(l,{whole:kn(u,n)}).then(d=>Cn(e,o,a,{name:l,node:d}),m)}function dd(e,t,n){let r=n.delivery==="best-effort"?"guaranteed":n.delivery,s=Cn(e,t,{...n,delivery:r});return s.reason==="wired"&&!bn(t,e.spec,r)&&s.notes.push(fd),s}var Di=(e,t)=>!!e.uid&&e.uid===t.uid&&!Ge(t),Zu=({metadata:e})=>x(e?.annotations,lr)!==void 0;async function Qu({metadata:e},t,{reader:n}){let r=Te("probe",`a pod with ${lr} and a node is only a test, and is never created`),s=x(e?.annotations,lr);try{let i=await n.node(t);return s&&r.notes.push(i?.metadata.uid===s?hn.sameNode:hn.otherNode),r}catch(i){return Ye(i,r)}}async function ec(e,t){return e.kind==="other"?T("not-ours"):e.kind==="Update"?Vu(e.oldObject.metadata,e.object.metadata):e.kind==="Binding"?yd(e.namespace,e.object,t):e.kind==="Report"?md(e.namespace,e.object,t):Zu(e.object)?hd(e.object,t):Ci(e.object,t)}async function hd(e,t){let{nodeName:n}=e.spec,r=await(n?Qu(e,n,t):Ci(e,t));return r.notes.push(`${hn.caller} ${t.caller}`),r}async function md(e,t,n){let{reader:r,policy:s,isProven:i}=n,o=Date.now(),a=Ii(t,o),u=a>0&&a<=Math.min(jr,n.deadline.remainingMs)?
    a:0;u>0&&await We(u);let c=Uu(t,o+u);if(c)return c;let l=i?t:await r.pod(e,t.metadata.name);if(!l||!(i||Di(t.metadata,l.metadata)))return T("pod-gone");let f=l.spec.nodeName;if(!f)return T("not-waiting");let p=xi(l.metadata,f,In(l).names);if(p.decision)return Pi(t,p.decision);let{requests:m}=p,d=await r.node(f,{whole:kn(m,s)}),y={...Ti(n),pod:l.metadata,requests:m,placement:{name:f,node:d}};return Bu(t,y,Date.now())}var tc=(e,t)=>Ye(t,ju(e,de(t).reason));async function yd(e,{metadata:t,target:n},r){
    if(n.kind&&n.kind!=="Node")return T("not-ours");let{reader:s,policy:i,isProven:o}=r,{name:a}=n,u=s.podMetadata(e,t.name),c=s.node(a),l=c.catch(()=>{}),f=!1;try{let p=await u;if(!p||!(o||Di(t,p)))return T("pod-gone");if(t.uid&&t.uid!==p.uid)return T("pod-replaced");let m=xi(p,a);if(m.decision)return m.decision;let{requests:d}=m;return f=!kn(d,i),(f?c:s.node(a,{whole:!0})).then(y=>Iu({...Ti(r),pod:p,requests:d,placement:{name:a,node:y}},t),y=>Lr(d,a,y))}finally{f||r.finishLater(l)}}var vd=E({apiVersion:V("admission.k8s.io/v1"),kind:V("AdmissionReview"),request:E({uid:S(w(),Zt("is empty"),ms(256)),kind:E({group:b(w()),kind:w()}),operation:w(),subResource:b(pe()),namespace:b(pe()),object:b(pe()),oldObject:b(pe())})}),Fr=S(w(),M(er,"is not a valid name")),gd=E({namespace:Fr,object:Ys}),bd=E({namespace:Fr,object:qa}),rc=E({metadata:Xs}),wd=E({namespace:Fr,object:rc,oldObject:rc}),Ed=E({namespace:Fr,object:Ba});function Dn(e,t,n){let{value:r,problems:s}=Ee(e,t,n,{abortEarly:!0});
    if(s)throw new k("review-invalid",`not an AdmissionReview v1 that we can read: ${s[0]}`);return r}async function sc(e,t,n){let r=await Yn(e,8388608,n).catch(i=>{throw i instanceof k?i:new k("review-invalid","the body was cut short")});if(!r)throw new k("review-too-large",`the body is over ${8388608} bytes`);if(Ea(r))throw new k("review-invalid","the body nests too deeply or has too many parts");let s=Zn(r);if(s===void 0)throw new k("review-invalid","the body is not JSON");return Sd(s,t)}function Sd(e,{
    reports:t}){let{request:n}=Dn(vd,e,""),{uid:r}=n;if(t)return n.operation==="UPDATE"&&n.kind.kind==="Pod"&&n.subResource==="status"?{uid:r,kind:"Report",...Dn(Ed,n,"request")}:{uid:r,kind:"other"};if(n.operation==="UPDATE"&&!n.kind.group&&n.kind.kind==="Pod"&&!n.subResource&&n.oldObject)return{uid:r,kind:"Update",...Dn(wd,n,"request")};let i=n.operation==="CREATE"&&!n.kind.group?n.kind.kind:void 0;return i==="Pod"?{uid:r,kind:i,...Dn(gd,n,"request")}:i==="Binding"?{uid:r,kind:i,...Dn(bd,n,"reques\
    t")}:{uid:r,kind:"other"}}async function ic(e,t){let{request:n,host:r,clusterId:s,purpose:i,urlSecret:o}=t,a=new _t(t.timeout),u=new Pt("reviews",s,a),c={};try{let l=e.find(s);if((l||Et(rr,s))&&(c.cluster=s),!l)throw new k("unknown-cluster","the registry has no such cluster");let p={authorization:n.headers.get("authorization"),urlSecret:o,certificate:r.callerCertificate},m=r.verifiesCallers?await Ma(l,p,a):Xa;if(c.caller=m.name,c.rule=i.rule,l.problem&&!i.reports)throw l.problem;let d=await sc(n,i,u);c.review=d;let y;try{
    if(l.problem)throw l.problem;await xd(r,s,d,ii(m)),c.reader=new nr(l.cluster,{host:r,deadline:a,isReport:d.kind==="Report"}),y=await ec(d,{reader:c.reader,caller:m.name,isProven:ii(m),policy:l.cluster.policy,clusterId:s,findRule:v=>e.findRule(v,s),purpose:i,deadline:a,finishLater:r.finishLater,shipsRules:r.shipsRules})}catch(v){if(d.kind!=="Report")throw v;y=tc(d.object,v)}let h=Za(d.uid,y,m.name);return r.log(ai(c,y)),h}catch(l){let f=de(l);r.log(ai(c,f));let p=f.reason==="rule-not-shipped"||f.
    reason==="registry-invalid";return r.shipsRules&&p?zo(f):Go(f)}finally{u.release()}}async function xd(e,t,n,r){if(n.kind==="other")return;let s=t+{Pod:`/${n.namespace}`,Binding:"",Report:"/reports",Update:`/${n.namespace}/updates`}[n.kind];if(!await e.isWithinRate(n.kind==="Pod"||n.kind==="Update"?"creations":"bindings",s,!r))throw new k("rate-limited",`too many ${n.kind} requests for ${s}`)}var oc="/healthz";var qt=["best-effort","guaranteed","kubelet"],ac="guaranteed",Rd={delivery:"best-effort",strict:!0};var Ur=e=>`/v1/clusters/${e}`;var uc=e=>`${Ur(e)}/routes`,kd=new RegExp(`^(?:https://[^/]+)?${Ur("([^/]+)")}(?:/(${qt.join("|")})(/strict)?(?:(/reports)|/rules/([a-z0-9-]{1,40}))?)?/admit(?:/([^/]+))?$`);function cc(e){let[,t,n,r,s,i,o]=kd.exec(e)??[],a=qt.find(c=>c===n);return t?{clusterId:t,purpose:a?{delivery:a,strict:!!r,reports:!!s,rule:i}:Rd,urlSecret:o}:void 0}var lc="0.2.0";var fc={"cache-control":"no-store"};function pc(e,t,n){let r=new Uo;return r.post(`${Ur(":id")}/*`,s=>{let i=cc(s.req.path);return i?ic(e,{...i,request:s.req.raw,timeout:s.req.query("timeout"),host:t(s)}):s.notFound()}),r.get(uc(":id"),async s=>s.json({deliveries:qt,...await e.ruleDigests()},200,fc)),r.get(oc,async s=>s.json({status:"ok",version:lc,registry:await e.digest(),deployment:n},200,fc)),r}var Ad=S(w(),M(er,"must be the name of a namespace")),Br=S(w(),M(He,"is not a valid label key")),Mi=S(w(),M(e=>e===""||be(e),"is not a valid label value")),Od=/^(app\.kubernetes\.io\/(name|part-of)$|node-labels\/)/,_d=S(Br,M(e=>!Od.test(e),"is a label that node-labels sets itself")),Pd=S(A({key:b(Br),operator:b(ae(["Equal","Exists"])),value:b(Mi),effect:b(ae(["NoSchedule","PreferNoSchedule","NoExecute"])),tolerationSeconds:b(S(St(),wt("must be a whole number")))}),M(({key:e,operator:t,value:n})=>t===
    "Exists"?!n:!!e,"must have a key, or the operator Exists and no value")),dc='must be a quantity in quotes, such as "100m" or "128Mi"',hc=Se(Br,S(w(dc),U(/^(\d+\.?\d*|\.\d+)([numkMGTPE]|[KMGTPE]i|[eE][-+]?\d+)?$/,dc))),mc={image:b(S(w(),U(/^[!-~]+$/,"must be the name of an image"))),replicas:b(S(St(),wt("must be a whole number"),Yt(1))),tolerations:b(N(Pd)),nodeSelector:b(Se(Br,Mi)),resources:b(A({requests:b(hc),limits:b(hc)})),imagePullSecrets:b(N(A({name:it})))},Id=A({secret:b(it,"cloudflared"),
    ...mc}),Ni=9444,ji=A({...mc,port:b(S(St(),wt("must be a whole number"),Yt(1024),Wn(65535),ys(Ni,"is the port of the metrics: choose another"))),hostNetwork:b(J()),certManager:b(J())}),Vt=A({delivery:b(ae(qt),ac),optIn:b(J(),!1),exclude:b(N(Ad)),timeoutSeconds:b(S(St(),wt("must be a whole number"),Yt(1),Wn(10)),3),paceBindings:b(J()),commonLabels:b(Se(_d,Mi)),tunnel:b(Id),inCluster:b(ji)}),yc=["tunnel","inCluster"];var vc=1,gc=nn("type",[A({type:V("oidc")}),A({type:V("tokenRequest"),secret:ir})]),Td=S(w(),Qt(),bs(),ws("must be the UUID of a VPC service")),Cd=A({binding:ir,serviceId:b(Td)}),Ec=A({url:ni,vpc:b(Cd),access:b(A({clientId:S(w(),U(/^[!-~]+$/,"must be a client ID")),secret:ir}))}),Dd=["kubeadm","k3s","talos","eks","gke","aks","other"],Li=A({kind:b(ae(Dd)),hostDir:b(S(w(),U(/^\/[\w./-]*\w$/,'must be an absolute path of letters, digits, ".", "_" and "-"'))),callers:ar,apiServer:Ec,credential:b(gc,{type:"\
    oidc"}),nextCredential:b(gc),policy:b(Rn,{}),install:b(Vt,{}),context:b(w()),uid:b(w())}),Fi=A({...Li.entries,callers:b(N(si),[]),apiServer:b(Ec,{url:"https://kubernetes.default.svc"})}),bc=S(w(),U(/^[\w-]+$/,"must be base64url")),wc=S(w(),U(/^[a-z0-9]{1,32}$/,"must be lower-case letters and digits")),Md=S(A({active:wc,keys:N(A({kid:wc,n:bc,e:bc}))}),Ko(M(({active:e,keys:t})=>t.some(({kid:n})=>n===e),"must be the kid of one of the keys"),["active"])),Nd={$schema:b(w()),version:V(vc,`must be the \
    number ${vc}: a later format needs a later release`),url:b(za),ca:b(w()),signing:b(Md)},$i=e=>Fe(t=>typeof t=="object"&&t!==null&&!Array.isArray(t),e),Sc=A({...Nd,defaults:b($i('must be an object with "policy", "install" or both')),rules:b($i("must be an object with one entry for each rule's name")),clusters:$i("must be an object with one entry for each cluster ID")});var xc=A({...Vt.entries,tunnel:b(Ue([J(),Jo(Vt.entries.tunnel)])),inCluster:b(Ue([J(),ji]))}),oE=A({policy:b(Rn),install:b(xc)}),aE=A({...Fi.entries,install:b(xc)});function Rc(e){let{value:t,problems:n}=Ee(Sc,e,"");if(n)return{problems:n};let{policy:r,install:s,...i}=t.defaults??{},o=A({policy:b(Rn),install:Vt}),a=Ee(o,{...i,policy:r,install:kc({},s)},"defaults").problems;return a?{problems:a}:{value:t}}var Wt=e=>typeof e=="object"&&e!==null;function jd(e,t={}){if(!Wt(t))return t;let{deny:n=[],
    aliases:r}=t,s=Wt(r)&&!Array.isArray(r)&&{aliases:{...e?.aliases,...r}};return{...e,...t,...s,deny:Array.isArray(n)?[...n,...e?.deny??[]]:n}}function kc(e,t={}){if(!Wt(t))return t;let n={...e,...t};for(let r of yc)n[r]===!0&&(n[r]={}),(n[r]===!1||n[r]===void 0)&&delete n[r];return n}function Ac(e,t,{policy:n,install:r}={}){let s=Wt(t)?{...t,policy:jd(n,t.policy),install:kc(r,t.install)}:t,i=Wt(s)&&Wt(s.install)&&"inCluster"in s.install,{value:o,problems:a}=Ee(i?Fi:Li,s,`clusters.${e}`);return a?
    {problems:a}:{value:{...o,id:e}}}var Ic=S(w(),M(He,"is not a valid label key")),Tc=S(w(),M(e=>e===""||be(e),"is not a valid label value")),$d=S(A({key:Ic,operator:ae(["In","NotIn","Exists","DoesNotExist"]),values:b(N(Tc))}),M(({operator:e,values:t=[]})=>e.endsWith("In")===t.length>0,"must have values with In and NotIn, and none with the others")),Oc=vs(({dataset:e,addIssue:t})=>Array.isArray(e.value)&&t({message:"must be an object"})),_c=A({matchLabels:b(Se(Ic,Tc)),matchExpressions:b(N($d))}),Pc={default:b(w()),required:b(J()),
    merge:b(w())},Ld=Ue([w(),A({from:w(),...Pc}),A({template:w(),...Pc})],'must be a source, or an object with "from" or "template", and perhaps a "default" or a "merge" in quotes, or "required": true'),Cc=S(w(),U(/^[a-z0-9*-]{1,40}$/,"must be a cluster's ID, with * for any text")),Fd=A({clusters:b(N(Cc)),namespaceSelector:b(_c),podSelector:b(_c),values:b(Se(w(),Ld)),mountPath:b(w()),files:b(Se(w(),w())),onOutage:b(ae(["start","wait"]))});function Ud(e,t){let[n="",...r]=e.split("*"),s=r.pop();if(s===
    void 0)return t===n;let i=r.reduce((o,a)=>o<0||!t.includes(a,o)?-1:t.indexOf(a,o)+a.length,n.length);return t.startsWith(n)&&t.endsWith(s)&&i>=0&&i<=t.length-s.length}function Dc(e,t){let{success:n,output:r}=Be(E({clusters:N(Cc)}),e);return!n||r.clusters.some(s=>Ud(s,t))}var Bd=({matchLabels:e={},matchExpressions:t=[]}={})=>Object.keys(e).length>0||t.some(({key:n,operator:r})=>r==="In"||r==="Exists"&&n!==ja);function qd(e){let t=wn({},[e]),n=Ne({annotations:Object.fromEntries(t)}),r=n?[...n.warnings,
    ...n.impossible]:["it asks for nothing: give it values or files"];return r.length===0&&n?.requests.length!==e.values.length&&r.push("two of its names give the same variable or file: keep one"),!e.namespaceSelector&&!e.podSelector&&r.push("it needs a namespaceSelector or a podSelector. For every pod, write {}"),r}function Ui(e,t){let n=`rules.${e}`,r=E({namespaceSelector:b(S(pe(),Oc)),podSelector:b(S(pe(),Oc))}),s=Ee(rr,e,`the name of the rule ${JSON.stringify(e)}`).problems??Ee(r,t,n).problems,{
    value:i,problems:o}=Ee(Fd,t,n);if(s||o)return{problems:s??o??[]};let a=[...Object.entries(i.values??{}).map(([p,m])=>{let d=typeof m=="string"?{from:m}:m;return{...d,name:p,..."from"in d?{kind:"value",text:d.from}:{kind:"template",text:d.template}}}),...Object.entries(i.files??{}).map(([p,m])=>({kind:"file",name:p,text:m}))],u=a.some(({required:p})=>p),c=!i.onOutage&&![i.namespaceSelector,i.podSelector].some(p=>Bd(p)),l={...i,name:e,values:a,requires:u,lacksOnOutage:c,onOutage:c?"start":i.onOutage},
    f=qd(l);return f.length>0?{problems:f.map(p=>`${n}: ${p}`)}:{value:l}}var Vd=/("[^"\\]*(?:\\.[^"\\]*)*")|\/\/[^\r\n]*|\/\*.*?\*\//gs,Wd=/("[^"\\]*(?:\\.[^"\\]*)*")|,(?=\s*[\]}])/g,Hd=e=>JSON.parse(e.replace(Vd,"$1").replace(Wd,"$1"));async function Bi(e){let t=await crypto.subtle.digest("SHA-256",new TextEncoder().encode(JSON.stringify(e)));return new DataView(t).getBigUint64(0).toString(16)}var Kd=(e,t)=>Bi([e,t]),Jd=e=>Bi([e]),qr=class{url;signing;#e;#t;#r;#s;#i=new Map;#n;#o=new Map;constructor(t){let{value:n,problems:r}=Rc(Hd(new TextDecoder().decode(t)));if(r)
    throw new Error(`clusters.json: ${r.join("; ")}`);this.#e=n,this.url=n.url,this.signing=n.signing,this.#r=n.clusters,this.#s=n.rules??{}}async digest(){return this.#t??=await Bi(this.#e),this.#t}async ruleDigests(){let t=Object.entries(this.#s);return this.#n??={rules:await Promise.all(t.map(([n,r])=>Kd(n,r))),ruleNames:await Promise.all(t.map(([n])=>Jd(n)))},this.#n}findRule(t,n){if(!Object.hasOwn(this.#s,t)||!Dc(this.#s[t],n))return;let r=this.#i.get(t)??Ui(t,this.#s[t]);return this.#i.set(t,r),
    r}problems(){return{entries:Object.keys(this.#r).map(n=>this.find(n)?.problem?.message).filter(n=>n!==void 0),rules:Object.entries(this.#s).flatMap(([n,r])=>Ui(n,r).problems??[])}}find(t){let n=this.#o.get(t);return!n&&Object.hasOwn(this.#r,t)&&(n=Gd(t,this.#r[t],this.#e.defaults),this.#o.set(t,n)),n}};function Gd(e,t,n){let{value:r,problems:s}=Ac(e,t,n);if(r)return{callers:r.callers,cluster:r};let i=Be(E({callers:ar}),t);return{callers:i.success?i.output.callers:[],problem:new k("registry-inval\
    id",s.join("; "))}}var zd=[.005,.01,.025,.05,.1,.25,.5,1,2.5,5,10],Vr=(e,t,n,r)=>[`# HELP node_labels_${e} ${n}`,`# TYPE node_labels_${e} ${t}`,...r.map(s=>`node_labels_${e}${s}`)],Wr=class{certificateExpiry=new Date(0);#e=new Map;#t=[...zd,Number.POSITIVE_INFINITY].map(t=>({limit:t,count:0}));#r=0;#s=0;count({texts:{kind:t="unknown",outcome:n,reason:r},numbers:{reads:s,readMs:i,missing:o}}){let a=`{kind="${t}",outcome="${n}",reason="${r}"}`;if(this.#e.set(a,(this.#e.get(a)??0)+1),this.#s+=o,s!==0){this.#r+=i/1e3;
    for(let u of this.#t)i/1e3<=u.limit&&u.count++}}text(){let t=[...this.#e].map(([n,r])=>`${n} ${r}`);return[...Vr("calls_total","counter","Admission calls.",t),...Vr("read_duration_seconds","histogram","The time that a call spent reading the cluster.",[...this.#t.map(({limit:n,count:r})=>`_bucket{le="${Number.isFinite(n)?n:"+Inf"}"} ${r}`),`_sum ${this.#r}`,`_count ${this.#t.at(-1)?.count}`]),...Vr("missing_values_total","counter","Values that a node did not give.",[` ${this.#s}`]),...Vr("certifi\
    cate_expiry_timestamp_seconds","gauge","When the certificate that is served expires.",[` ${this.certificateExpiry.getTime()/1e3}`]),""].join(`
    `)}};import Xd from"node:fs";import Mc from"node:https";import{isIPv6 as Yd}from"node:net";import Zd from"node:path";import{Readable as Qd}from"node:stream";import{isDeepStrictEqual as eh}from"node:util";var th=1e3,Ht=(e,t)=>console.log(JSON.stringify({event:e,detail:t}));function Hr(e,t,n){let r=()=>t.map(i=>Xd.readFileSync(Zd.join(e,i),"utf8")),s=r();n(s),setInterval(()=>{try{let i=r();if(eh(i,s))return;s=i,n(i),Ht("reloaded",t.join(", "))}catch(i){Ht("reload-failed",`${t.join(", ")}: ${i instanceof
    Error?i.message:""}`)}},th)}var nh=(e,{headers:t,signal:n},r)=>new Promise((s,i)=>Mc.get(e,{headers:t,signal:n??void 0,agent:r},s).on("error",i)).then(s=>new Response(Qd.toWeb(s),{status:s.statusCode,headers:s.headers}));function Nc(e){let{KUBERNETES_SERVICE_HOST:t="",KUBERNETES_SERVICE_PORT:n="443"}=process.env,r="";Hr(e,["token"],([i=""])=>{r=i.trim()});let s;return Hr(e,["ca.crt"],([i])=>{s=new Mc.Agent({ca:i,keepAlive:!0,timeout:6e4})}),{via:{fetch:(i,o)=>nh(i,o,s)},url:`https://${Yd(t)?`[${t}\
    ]`:t}:${n}`,headers:{"user-agent":"node-labels-injector"},token:()=>r,discardToken(){}}}var rh={creations:1e4,bindings:2e4},sh=1e4,Kr=class{#e=new Map;#t=0;allows(t,n,r=Date.now()){r>=this.#t&&(this.#e.clear(),this.#t=r+sh);let s=(this.#e.get(`${t} ${n}`)??0)+1;return this.#e.set(`${t} ${n}`,s),s<=rh[t]}};var{values:Ze}=lh({options:{registry:{type:"string",default:ch.join(import.meta.dirname,"clusters.json")},"tls-dir":{type:"string",default:"/etc/node-labels/tls"},"account-dir":{type:"string",default:"/var/run/secrets/kubernetes.io/serviceaccount"},address:{type:"string"},port:{type:"string",default:"10250"},"metrics-port":{type:"string",default:String(Ni)}}}),fh=12e4,jc=5e3,$c=new qr(new Uint8Array(oh.readFileSync(Ze.registry)).buffer),{entries:Lc,rules:ph}=$c.problems();for(let e of[...Lc,...ph])
    Ht("registry-invalid",e);Lc.length>0&&process.exit(1);var qi=new Wr,dh=Nc(Ze["account-dir"]),hh=new Kr,mh=pc($c,e=>({verifiesCallers:!1,shipsRules:!0,apiServer:()=>dh,callerCertificate:async()=>{},isWithinRate:async(t,n)=>hh.allows(t,`${n}@${e.env.incoming.socket.remoteAddress}`),finishLater(){},log(t){console.log(JSON.stringify({...t.texts,...t.numbers})),qi.count(t)}})),Fc=!1,yh=bo(mh.fetch,{overrideGlobalObjects:!1}),Vi=uh.createServer({keepAliveTimeout:fh},(e,t)=>{Fc&&t.setHeader("connection",
    "close"),yh(e,t)});Hr(Ze["tls-dir"],["tls.crt","tls.key"],([e="",t])=>{Vi.setSecureContext({cert:e,key:t}),qi.certificateExpiry=new ih(e).validToDate});ah.createServer(({url:e},t)=>{e?.split("?")[0]!=="/metrics"?t.writeHead(404).end():t.writeHead(200,{"content-type":"text/plain; version=0.0.4"}).end(qi.text())}).listen(Number(Ze["metrics-port"]),Ze.address);Vi.listen(Number(Ze.port),Ze.address,()=>Ht("started",`listening on port ${Ze.port}`));process.once("SIGTERM",()=>{Fc=!0,Ht("stopping",`serv\
    ing for ${jc/1e3} s more`),setTimeout(()=>{Vi.close(()=>process.exit(0)),setTimeout(()=>process.exit(0),10*1e3)},jc)});
  clusters.json: '{"clusters":{"inside":{"install":{"inCluster":{"certManager":true},"timeoutSeconds":4},"policy":{"deny":["example.com/secret","example.com/cost"]}}},"rules":{"shop":{"files":{"zone.properties":"zone=$(ZONE)\n"},"mountPath":"/etc/node","podSelector":{"matchLabels":{"team":"shop"}},"values":{"otel":{"template":"zone=$(ZONE)"},"zone":"topology.kubernetes.io/zone | upper"}}},"version":1}'
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: node-labels-self-signed
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: node-labels-ca
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  isCA: true
  commonName: node-labels-ca
  secretName: node-labels-ca
  duration: 87600h0m0s
  privateKey:
    rotationPolicy: Never
  issuerRef:
    name: node-labels-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: node-labels-ca
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  ca:
    secretName: node-labels-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: node-labels-tls
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  secretName: node-labels-tls
  dnsNames:
    - node-labels.node-labels.svc
  issuerRef:
    name: node-labels-ca
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: node-labels
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  hard:
    pods: "10"
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values:
          - system-cluster-critical
---
apiVersion: v1
kind: Service
metadata:
  name: node-labels
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  selector:
    app.kubernetes.io/name: node-labels
  ports:
    - name: https
      port: 443
      targetPort: https
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: node-labels
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: node-labels
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: node-labels
      annotations:
        node-labels/checksum: e02fc09e5eb2d7de7354fb611a1761438ff020295ca87cbe1a191d0b0b79fd04
    spec:
      priorityClassName: system-cluster-critical
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: node-labels
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: node-labels
      serviceAccountName: node-labels-reader
      automountServiceAccountToken: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: app
          configMap:
            name: node-labels
        - name: tls
          secret:
            secretName: node-labels-tls
      containers:
        - name: handler
          image: gcr.io/distroless/nodejs24-debian13:nonroot
          args:
            - --max-old-space-size=96
            - --max-semi-space-size=2
            - /app/handler.mjs
            - --port=10250
          ports:
            - name: https
              containerPort: 10250
            - name: metrics
              containerPort: 9444
          volumeMounts:
            - name: app
              mountPath: /app
              readOnly: true
            - name: tls
              mountPath: /etc/node-labels/tls
              readOnly: true
          readinessProbe:
            httpGet:
              path: /healthz
              port: https
              scheme: HTTPS
            timeoutSeconds: 5
            periodSeconds: 2
            failureThreshold: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: https
              scheme: HTTPS
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: node-labels
  namespace: node-labels
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: node-labels
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: node-labels-injector
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: 0.2.0
  annotations:
    cert-manager.io/inject-ca-from: node-labels/node-labels-tls
webhooks:
  - name: shop.rule.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/rules/shop/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
            - strict
    objectSelector:
      matchLabels:
        team: shop
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))) || (has(object.metadata.annotations) && ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && !('node-labels/from-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/from-rules'].contains('set:on-outage'))))"
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: Never
  - name: shop.start-rule.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/rules/shop/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
            - strict
    objectSelector:
      matchLabels:
        team: shop
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && ((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))) || (has(object.metadata.annotations) && ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && !('node-labels/from-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/from-rules'].contains('set:on-outage'))))"
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: Never
  - name: shop.strict-rule.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/strict/rules/shop/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
    objectSelector:
      matchLabels:
        team: shop
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: Never
  - name: shop.critical-rule.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/rules/shop/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
    objectSelector:
      matchLabels:
        team: shop
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && (has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: Never
  - name: required.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '') || (object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && (!((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || ((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false))) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$')))))
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: pods.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: (has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) && !(object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && (!((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || ((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false))) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))) || (!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && (has(v.projected) || has(v.downwardAPI)))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/')))))))
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: strict-pods.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/strict/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) && !(object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && (!((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || ((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false))) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: bindings.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods/binding
          - bindings
        scope: Namespaced
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: strict-bindings.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods/binding
          - bindings
        scope: Namespaced
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: unwire.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && (has(v.projected) || has(v.downwardAPI)))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))))"
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: Never
  - name: restore.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - UPDATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!has(object.metadata.deletionTimestamp) && has(oldObject.metadata.labels) && 'node-labels/guarded' in oldObject.metadata.labels && (!has(object.metadata.labels) || !('node-labels/guarded' in object.metadata.labels) || object.metadata.labels['node-labels/guarded'] != 'true' || (has(oldObject.metadata.annotations) && oldObject.metadata.annotations.exists(k, (k in ['node-labels/injected', 'node-labels/node', 'node-labels/missing', 'node-labels/rules', 'node-labels/from-rules'] || k.startsWith('value.node-labels/') || k.startsWith('separator.node-labels/')) && !(has(object.metadata.annotations) && k in object.metadata.annotations))))"
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
    objectSelector:
      matchLabels:
        node-labels/guarded: "true"
  - name: reports.injector.node-labels
    clientConfig:
      service:
        namespace: node-labels
        name: node-labels
        path: /v1/clusters/inside/guaranteed/reports/admit
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - UPDATE
        resources:
          - pods/status
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: has(object.spec.nodeName) && request.userInfo.username == 'system:node:' + object.spec.nodeName && has(object.status.phase) && object.status.phase == 'Pending' && !has(object.metadata.deletionTimestamp) && !(has(object.metadata.annotations) && (has(object.spec.nodeName) && 'node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] == object.spec.nodeName))
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: Never
    objectSelector:
      matchLabels:
        node-labels/guarded: "true"
