# Common names, in lower case and without accents. A listed name is no evidence by itself: it settles a doubtful
# cue, and shows where a name ends. One that is also in vocabulary.yaml needs more evidence than the others.

given: >
  aaron abdul abigail adam adrian agnes ahmad ahmed aisha alan albert alberto alejandro alex alexander alexandra alexis
  alfred ali alice alicia alison allison alma amanda amber amelia amina amir amit amy ana andre andrea andreas andres
  andrew angel angela angelica anil anita anja ann anna anne annette anthony antoine antonio april ariel arjun arthur
  arturo ashley audrey august autumn barbara barry beatriz ben benjamin bernard beth betty beverly bianca bill billy
  blessing bob bobby bonnie brad bradley brandon brenda brett brian bridget brittany bruce bryan caleb camille carl
  carla carlos carmen carol carolyn carrie casey catherine cecilia chad chance charles charlotte chen cheryl chidi
  chioma chloe chris christian christina christine christopher cindy claire clara clarence claudia clement clifford
  colin connie connor constance craig curtis cynthia daisy dale dan dana daniel danielle darren dave david dawn dean
  deborah debra deepa denise dennis derek diana diane diego dieter dmitri dolores dominic don donald donna doris dorothy
  douglas duncan dylan earl eduardo edward eileen elaine eleanor elena elijah elisa elizabeth ella ellen emeka emily
  emma emmanuel enrique eric erica erik erin ernest esther ethan eugene eva eve evelyn faith fatima felix fernando fiona
  florence frances francesca francis francisco francois frank franz fred gabriel gail gary gavin george gerald gerard
  gina giovanni giuseppe glen gloria gordon grace graham grant greg gregory guillermo gustavo guy hamid hannah hans
  harold harry hassan hazel heather hector heidi heinz helen helga henry hilary hillary hiroshi holly hope howard hugh
  hugo hui hussein ian ibrahim ifeoma igor imran ingrid irene iris isaac isabel isabella ismail ivan ivy jack jackie
  jacob jacqueline jaime jake jamal james jamie jan jane janet janice jared jasmine jason javier jay jean jeff jeffrey
  jennifer jenny jeremiah jeremy jerry jesse jessica jesus jill jim jimmy jin jo joan joanna joanne joe joel johann
  johannes john johnny jon jonathan jordan jorge jose josef joseph josephine joshua joy joyce juan judith judy julia
  julian julie julio june jurgen justin karen karl kate katherine kathleen kathryn katie katrina kayla keiko keith kelly
  ken kenji kenneth kevin khalid kim kimberly klaus kristen kurt kwame kyle lance larry lars laura lauren lawrence leah
  lee leila leo leon leonard leslie liam lillian lily linda ling lisa lloyd logan lois lori lorraine louis luca lucas
  lucia lucy luis luke lydia lynn madison mahmoud malik manuel marc marco marcus margaret margarita maria marian marie
  marilyn mario marion mark marta martha martin martina marvin mary maryam matt matthew maureen max may megan mei
  melanie melissa mercy mia michael michele michelle miguel mike mildred min ming miriam mohamed mohammed molly monica
  muhammad mustafa nadia nancy naomi natalia natalie nathan nathaniel neil ngozi nicholas nick nicolas nicole nigel nina
  noah nora norma norman olga oliver olivia omar oscar owen pablo pamela paolo pat patience patricia patrick paul paula
  pauline pearl pedro peggy penny peter phil philip phillip phyllis pierre priya rachel rafael rahim rahul raj rajesh
  ralph ramon randy raul ravi ray raymond rebecca regina ricardo richard rick rita rob robert roberto robin rodney roger
  roland ron ronald rosa rose rosemary roy ruby russell ruth ryan sabine sally salma sam samantha samuel sandra sanjay
  sara sarah scott sean sergei sergio seth shannon sharon shawn sheila shirley sidney silvia simon sofia sonia sophia
  sophie stanley stefan stella stephanie stephen steve steven stuart sue summer sunil sunita suresh susan suzanne sylvia
  takashi tamara tanya tara ted terence teresa terry theodore theresa thomas tiffany tim timothy tina todd tom tony
  tracy travis trevor troy tyler ursula uwe valerie vanessa vera veronica vicki victor victoria vikram vincent violet
  virginia vivian vladimir walter wanda warren wayne wei wendy werner will william wolfgang xavier yan yolanda yuki
  yusuf yvonne zachary zoe

surnames: >
  abbott adams agarwal aguilar ahmed alexander ali allen alvarez amaral an anderson andrews armstrong arnold back bailey
  baker banerjee banks barnes bauer becker bell bennett berg bernard berry best bishop black blair blake blood bond bone
  booth bowen boyd bradley brady brain braun bridges bright brooks brown bryant burke burn burns burton bush butler
  byrne cabral cage call cameron campbell cannon carpenter carr carroll carter case castillo castro chambers chan chance
  chang chapman chase chavez chen cheng child cho choi chowdhury chu chung church clark clarke close cohen cole coleman
  collins cook cooper costa cox crane crawford cross cruz cummings cunningham daniels das davidson davies davis day dean
  delgado desai diaz dixon do doe douglas downs dubois duncan dunn early edwards elliott ellis english evans fair farmer
  ferguson fernandez ferrari ferreira field fields fine fischer fisher fleming flood flores ford foster fowler fox frank
  franklin free freeman french friedman friend frost fuller garcia gardner george gibson gill glass gold golden gomez
  gonzalez good goodman gordon graham grant graves gray green greene grey griffin gross gupta gutierrez hall hamilton
  han hand hansen hanson harding hardy harper harris harrison hart harvey hassan hawkins hayes he head heart henderson
  henry hernandez herrera hicks hill ho hoffman hoffmann holmes hood hopkins horn house howard hu huang hudson hughes
  hunt hunter hussain ito jackson jacobs james jenkins jensen jimenez johnson johnston jones jordan joseph judge just
  kang kaplan kaur keller kelly kennedy key khan kim king klein knight koch kowalski kumar kurz lake lam lamb lane lang
  large larson lawrence le leal lee levy lewis li light lim lin little liu lloyd lock long lopez love low lowe lu lung
  luo lynch ma macdonald major man mann manning march mark marks marsh marshall martin martinez mason mass masters
  matthews may mccarthy mcdonald medina mehta mendoza meyer miles miller mills minor mitchell mohamed money moore
  morales moreau moreno morgan morris morrison moss mueller muller munoz murphy murray myers nakamura neal nelson newman
  ng nguyen nichols noble noon north novak o'brien o'connor o'neal o'neill oh okafor oliveira olson ortiz owens page
  pain palmer park parker patel patterson payne pearson pereira perez perkins perry peters petersen peterson petit pham
  phillips pierce pool poole pope porter post potter powell power powers price rahman ramirez ramos rao ray read reddy
  reed reid reyes reynolds rice rich richards richardson richter riley ring rivera rivers roberts robertson robinson
  rodriguez rogers romero root rose ross rossi ruiz russell russo ryan sample sanchez sanders sandoval santos sato
  savage schmidt schneider schultz schwartz scott senior shah sharma sharp shaw shields short silva simmons simpson
  singh small smart smith snow snyder song soto spencer spring steel stein stephens stern stevens stewart still stone
  storm street strong sullivan sun suzuki swan sweet swift takahashi tan tanaka tang taylor temple thomas thompson
  torres tran tucker turner vargas vasquez vega wagner walker wall wallace walls walsh wand wang ward warren washington
  waters watkins watson watts weaver webb weber weeks weiss wells west wheeler white williams williamson willis wilson
  winter winters wise wolf wong wood woods wright wu xu yadav yamamoto yang yilmaz young yu zhang zhao zhou zhu
